"""Runs kernels, which release the GIL, on a shared pool of Python threads."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS")
_ROWS_PER_WORD = 64


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="fastroc")


_pool: ThreadPoolExecutor
_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)  # Threads do not survive a fork.


def thread_count(n_jobs: int | None = None) -> int:
    """How many threads `n_jobs` stands for: None is all that are allowed, -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return min(n_jobs, os.cpu_count() or 1)
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for variable in _THREAD_LIMITS:
        # OpenMP allows a list, with one entry for each level of nesting.
        limit = os.environ.get(variable, "").partition(",")[0].strip()
        if limit.isdecimal() and int(limit) > 0:
            allowed = min(allowed, int(limit))
    return allowed if n_jobs is None else max(1, allowed + 1 + n_jobs)


def spans(n: int, n_threads: int, longest: int = 1 << 24) -> list[tuple[int, int]]:
    """Cut `range(n)` into even (start, stop) spans, short enough for Ctrl-C to get through.

    Spans start on multiples of 64, so no two share a word of packed labels.
    """
    n_spans = n_threads * max(1, -(-n // (n_threads * longest)))
    length = max(1, -(-n // (n_spans * _ROWS_PER_WORD))) * _ROWS_PER_WORD
    return [(start, min(start + length, n)) for start in range(0, n, length)]


def run_tasks(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int
) -> list[Result]:
    """`[work(task) for task in tasks]`, on up to `n_threads` threads.

    The caller works too, so a busy pool delays nothing and calls can nest. After an error or
    Ctrl-C no further task starts.
    """
    if n_threads == 1 or len(tasks) < 2:
        return [work(task) for task in tasks]
    results: list[Any] = [None] * len(tasks)
    waiting = list(enumerate(tasks))[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    position, task = waiting.pop()
                except IndexError:
                    return
                results[position] = work(task)
        finally:
            waiting.clear()

    assistants: list[Future[None]] = []
    try:
        for _ in range(min(n_threads, len(tasks)) - 1):
            try:
                assistants.append(_pool.submit(drain))
            except RuntimeError:  # The interpreter is exiting, and starts no more threads.
                break
        drain()
    finally:
        waiting.clear()
        started = [assistant for assistant in assistants if not assistant.cancel()]
    for assistant in started:
        assistant.result()
    return results
