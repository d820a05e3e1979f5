"""Keeps Ctrl-C and fork from landing in the middle of an import of Numba or a compilation.

Either would leave locks held or modules half made, and every later call would hang or fail.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

_working = threading.RLock()
# A fork waits for each of these in turn. Sheltered work may add to them.
awaited_by_fork: list[Any] = [_working]


def sheltered(work: Callable[[], Result]) -> Result:
    """`work()`. Ctrl-C ends the wait at once, and the work goes on to its end."""

    def locked() -> Result:
        with _working:
            return work()

    if threading.current_thread() is not threading.main_thread():  # Which alone gets signals.
        return locked()
    aside = ThreadPoolExecutor(1, thread_name_prefix="fastroc-compiler")
    try:
        outcome = aside.submit(locked)
    except RuntimeError:  # The interpreter is exiting, and starts no more threads.
        return locked()
    finally:
        aside.shutdown(wait=False)
    return outcome.result()


def _before_fork() -> None:
    for lock in awaited_by_fork:
        lock.acquire()


def _in_parent() -> None:
    for lock in reversed(awaited_by_fork):
        lock.release()


def _in_child() -> None:
    for lock in awaited_by_fork:
        lock._at_fork_reinit()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
