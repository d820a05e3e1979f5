"""How kernels run: JIT options, the disk cache, SIMD lanes and threads.

Nothing outside this package imports Numba, and nothing here does until a kernel is called.
"""

from fastroc.kernels.runtime.jit import Array, Out, address_of, helper, kernel
from fastroc.kernels.runtime.threads import run_tasks, spans, thread_count

__all__ = ["Array", "Out", "address_of", "helper", "kernel", "run_tasks", "spans", "thread_count"]
