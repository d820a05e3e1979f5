"""The options that every long job here takes."""

from fastroc.inputs.options import check_n_jobs, check_switch
from fastroc.kernels.runtime import thread_count


def worker_count(n_jobs: int | None, progress: bool | str) -> int:
    """Check both options, and say how many threads or processes to use."""
    check_switch("progress", progress)
    check_n_jobs(n_jobs)
    return thread_count(n_jobs)
