"""The generated page of results. Each section records its own run, and is refreshed alone."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from benchmarks.harness import agreement, timing
from benchmarks.harness.model import Result, Section
from benchmarks.harness.report import render

LIBRARIES = [
    *["fastroc-metrics", "numpy", "numba", "scikit-learn", "pandas", "polars"],
    *["polars-ds", "rapidstats", "rocci", "scors", "rdkit", "numkong"],
]
INTRODUCTION = f"""\
# Benchmarks

`make bench ARGS="--markdown=docs/benchmarks.md"` generates this page. Add `-k` with a section's \
key, shown in brackets under its title, to refresh that section alone.

## Method

- Unless a section says otherwise, every library gets the same float64 scores and int64 labels, \
through its public call, with its default threads. A peer's own containers are built \
outside the timing.
- A time is the best of several rounds that rotate through different inputs. A peer that takes \
over {timing.TIMED_ONCE_ABOVE:g} s a call is timed once. Peers run in a child process with a \
time-out.
- The ratio beside a peer's time is that time over fastroc's, from the same run: under 1x, the \
peer wins. `≈` marks a time scaled up from a part of the job.
- Answers agree when values and curves match to {agreement.ROUNDING:g}, and the ends of intervals \
to {agreement.STANDARD_ERRORS} Monte Carlo standard errors. A peer that ran fewer than \
{agreement.FEWEST_RESAMPLES} resamples is compared on its value only.
"""
_SECTION = re.compile(r"^<!-- section: (\S+) -->\n", re.MULTILINE)


def describe_machine(cpu: Mapping[str, Any]) -> str:
    """Hardware and versions, given what py-cpuinfo reports."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    flags = cpu.get("flags", ())
    vectors = "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else cpu.get("arch")
    installed = {found.name.replace("_", "-"): found.version for found in metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in LIBRARIES if name in installed)
    return (
        f"{cpu.get('brand_raw', platform.machine())}, {cores} cores, {vectors}, "
        f"{platform.system()}; Python {platform.python_version()}, {versions}"
    )


def refresh(
    path: Path, sections: Sequence[Section], measured: Mapping[str, Sequence[Result]], run: str
) -> list[str]:
    """Rewrite the sections that were measured in full, keep the rest, and name the former."""
    _, *parts = _SECTION.split(path.read_text(encoding="utf-8") if path.exists() else "")
    texts = dict(zip(parts[::2], parts[1::2], strict=True))
    complete = [each for each in sections if len(measured.get(each.key, ())) == len(each.cases)]
    for section in complete:
        texts[section.key] = (
            f"## {section.title}\n\n[`{section.key}`] {section.description}\n\n"
            f"{render(section, measured[section.key])}\n\n{run}"
        )
    body = [
        f"<!-- section: {section.key} -->\n{texts[section.key].strip()}\n"
        for section in sections
        if section.key in texts
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([INTRODUCTION, *body]), encoding="utf-8")
    return [section.key for section in complete]
