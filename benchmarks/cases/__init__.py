"""The table of cases. Each module here defines one `SECTION`, and needs no registering."""

import importlib
import pkgutil

from benchmarks.harness.model import Section

SECTIONS: list[Section] = sorted(
    (
        importlib.import_module(module.name).SECTION
        for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    ),
    key=lambda section: section.position,
)
