"""Measures the cases, compares their answers and reports the ratios."""
