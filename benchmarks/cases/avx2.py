"""The same calls with AVX-512 switched off, as on most laptops and many servers."""

import numpy as np

from benchmarks.forms import BINARY, VARIED
from benchmarks.functions import ONE_OF_EACH_FAMILY, cells
from benchmarks.harness.model import Section


def _without_avx512() -> dict[str, str]:
    """Nothing, on a machine that lacks it."""
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    wide = [name for name in found if name.startswith("AVX512") or name == "X86_V4"]
    variables = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(wide),
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt",
    }
    return variables if wide else {}


SECTION = Section(
    key="avx2",
    title="Without AVX-512",
    description=(
        "The table above on 10^6 rows, and on balanced int64 labels too, in a process where Numba "
        "compiles for Haswell and NumPy's AVX-512 loops are switched off for both libraries."
    ),
    position=28,
    cases=cells("10^6 rows", 10**6, ONE_OF_EACH_FAMILY, [BINARY, *VARIED]),
    environment=_without_avx512(),
)
