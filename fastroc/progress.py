"""A progress bar on standard error, for terminals and notebooks."""

import sys
import threading
import time
from types import TracebackType

_PATIENCE = 0.5  # Seconds before an unasked-for bar appears.
_REDRAW = 0.1
_WIDTH = 24


class Progress:
    """Counts work towards `total`, from any thread. With `show="auto"` short runs stay silent."""

    def __init__(self, label: str, total: int, show: bool | str = "auto") -> None:
        self._label, self._total, self._done = label, total, 0
        self._owner, self._lock = threading.current_thread(), threading.Lock()
        self._started = time.monotonic()
        self._due = self._started + (_PATIENCE if show == "auto" else 0)
        self._visible = _someone_is_watching() if show == "auto" else bool(show)
        self._shown = ""

    def advance(self, amount: int) -> None:
        with self._lock:
            self._done += amount
        # A notebook sends other threads' output to whichever cell started them.
        mine = threading.current_thread() is self._owner
        if self._visible and mine and time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW
            self._show(self._line())

    def __enter__(self) -> "Progress":
        self.advance(0)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        if self._shown:
            self._show("")
            print("\r", end="", file=sys.stderr, flush=True)

    def _line(self) -> str:
        share = min(1, self._done / max(self._total, 1))
        line = f"{self._label} [{'#' * int(share * _WIDTH):.<{_WIDTH}}] {share:4.0%}"
        if 0 < share < 1:
            line += f", {(time.monotonic() - self._started) * (1 - share) / share:.0f} s left"
        return line

    def _show(self, line: str) -> None:
        print(f"\r{line:<{len(self._shown)}}", end="", file=sys.stderr, flush=True)
        self._shown = line


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
