"""A child process for peers, so that one that is missing, hangs or crashes costs only its cell."""

import multiprocessing
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from benchmarks.harness.model import Reading

Job = Callable[[], Reading]


class Child:
    """Runs jobs in one process, kept between them because importing the peers takes seconds."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._running: tuple[BaseProcess, Connection] | None = None

    def run(self, job: Job) -> Reading:
        _, pipe = self._running = self._running or _start()
        try:
            pipe.send(job)
            if pipe.poll(self.timeout):
                return pipe.recv()
            absence = f"no result in {self.timeout:g} s"
        except (EOFError, ConnectionError):
            absence = "crashed"
        self.close()
        return Reading(absence=absence)

    def close(self) -> None:
        if self._running:
            process, pipe = self._running
            process.kill()
            process.join()
            pipe.close()
            self._running = None


def _start() -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")  # thread pools do not survive a fork
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=(far,))
    process.start()
    far.close()
    return process, near


def _serve(pipe: Connection) -> None:
    warnings.simplefilter("ignore")  # a peer is not charged for printing advice
    while True:
        pipe.send(_attempt(pipe.recv()))


def _attempt(job: Job) -> Reading:
    try:
        return job()
    except ModuleNotFoundError as error:
        return Reading(absence=f"{error.name} not installed")
    except Exception as error:
        return Reading(absence=f"raised {type(error).__name__}")
