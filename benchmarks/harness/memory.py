"""Peak memory of one call, from Linux's own count, which also sees what Rust and Numba take."""

import ctypes
import re
from pathlib import Path

from benchmarks.harness.model import Case, Contender, Draw, Reading

_PROCESS = Path("/proc/self")


def can_weigh() -> bool:
    return (_PROCESS / "clear_refs").exists() and hasattr(ctypes.CDLL(None), "malloc_trim")


def weigh(contender: Contender, case: Case, directory: Path) -> Reading:
    """Bytes a row beyond the inputs. Meant for a new process, whose allocators hold nothing."""
    # A smaller call first loads code and starts threads, which are no cost of a row.
    contender.prepare(case.inputs(Draw(case.rows // 10, 1, directory)))()
    call = contender.prepare(case.inputs(Draw(case.rows, 0, directory)))
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed pages unseen
    (_PROCESS / "clear_refs").write_text("5")  # lowers the recorded peak to the present size
    before = _peak_bytes()
    output = call()
    return Reading((_peak_bytes() - before) / case.rows, contender.read(output))


def _peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s+(\d+) kB", (_PROCESS / "status").read_text())
    return 1024 * int(kibibytes)
