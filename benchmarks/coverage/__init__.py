"""How often intervals, tests and bands are right: `python -m benchmarks.coverage`."""
