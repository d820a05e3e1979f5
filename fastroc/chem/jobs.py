"""The options that every long job here takes."""

from fastroc.inputs.errors import invalid_option
from fastroc.inputs.options import check_integer, check_switch
from fastroc.kernels.runtime import thread_count


def worker_count(n_jobs: int | None, progress: bool | str) -> int:
    """Check both options, and say how many threads or processes to use."""
    check_switch("progress", progress)
    if n_jobs is not None:
        check_integer("n_jobs", n_jobs, -(1 << 16), 1 << 16)
        if n_jobs == 0:
            raise invalid_option("n_jobs", n_jobs, "a number of workers, or -1 for all")
    return thread_count(n_jobs)
