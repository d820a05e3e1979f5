"""Times fastroc and its peers by one rule: the best of several rounds over rotating inputs."""

import functools
import itertools
import math
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.model import Call, Case, Contender, Draw, Reading

SHORTEST_ROUND = 0.002
SECONDS_OF_ROUNDS = 0.2
FEWEST_ROUNDS = 2
# A peer that takes this long is timed once: noise is small beside it, and a run stays short.
TIMED_ONCE_ABOVE = 2.0
# Enough rows that the branch predictor cannot learn them.
ROTATED_ROWS = 500_000
# A grid has hundreds of cells, so each gets less time and fewer inputs.
CELL_SECONDS = 0.02
CELL_TIMED_ONCE_ABOVE = 0.1
CELL_INPUTS = 50


class Plan(NamedTuple):
    rounds: int
    iterations: int


def time_ours(benchmark: Any, case: Case, directory: Path) -> Reading:
    """Time fastroc in this process, through pytest-benchmark's fixture."""
    call = _rotation(case.ours, _inputs(case.inputs, case.rows, _input_count(case), directory))
    if case.launches:
        output = benchmark.pedantic(call, rounds=case.launches)
    else:
        output = call()  # also compiles or loads the kernels
        benchmark.pedantic(call, **_plan(_clock(call)[0])._asdict())
    return _reading(case.ours, benchmark.stats["min"], output)


def time_peer(peer: Contender, case: Case, directory: Path) -> Reading:
    """Time a peer on the inputs that fastroc had. Meant for a child process."""
    call = _rotation(peer, _inputs(case.inputs, case.rows, _input_count(case), directory))
    best, output = _clock(call)
    if case.launches:
        best = min(best, _best(call, Plan(case.launches - 1, 1)))
    elif best < TIMED_ONCE_ABOVE:
        best = min(best, _clock(call)[0])  # warm now, so this is the first round
        rounds, iterations = _plan(best)
        best = min(best, _best(call, Plan(rounds - 1, iterations)))
    return _reading(peer, best, output)


def _reading(contender: Contender, seconds: float, output: Any) -> Reading:
    stages = contender.stages(output) if contender.stages else {}
    scaled = {stage: spent * contender.scale for stage, spent in stages.items()}
    return Reading(seconds * contender.scale, contender.read(output), stages=scaled)


def time_column(cases: Sequence[Case], directory: Path) -> list[tuple[Reading, Reading]]:
    """Time fastroc and its one peer in each cell, briefly and in this process."""
    count = min(math.ceil(ROTATED_ROWS / cases[0].rows), CELL_INPUTS)
    inputs = _inputs(cases[0].inputs, cases[0].rows, count, directory)
    # On few rows a slow first call is an import, not the work.
    once_above = CELL_TIMED_ONCE_ABOVE if cases[0].rows >= ROTATED_ROWS else math.inf
    return [
        (
            _time_briefly(case.ours, inputs, math.inf),
            _time_briefly(case.peers[0], inputs, once_above),
        )
        for case in cases
    ]


def _time_briefly(contender: Contender, inputs: Sequence[Any], once_above: float) -> Reading:
    call = _rotation(contender, inputs)
    best, output = _clock(call)
    if best < once_above:
        best = min(best, _clock(call)[0])
        best = min(best, _best(call, _plan(best, CELL_SECONDS)))
    return Reading(best, contender.read(output))


def _input_count(case: Case) -> int:
    return 1 if case.launches else min(max(ROTATED_ROWS // case.rows, 2), 1_000)


@functools.lru_cache(maxsize=1)
def _inputs(make: Callable[[Draw], Any], rows: int, count: int, directory: Path) -> list[Any]:
    return [make(Draw(rows, seed, directory)) for seed in range(count)]


def _rotation(contender: Contender, inputs: Sequence[Any]) -> Call:
    calls = itertools.cycle([contender.prepare(one) for one in inputs])
    return lambda: next(calls)()


def _plan(seconds_a_call: float, seconds: float = SECONDS_OF_ROUNDS) -> Plan:
    iterations = math.ceil(SHORTEST_ROUND / seconds_a_call)
    rounds = int(seconds / (seconds_a_call * iterations))
    return Plan(max(rounds, FEWEST_ROUNDS), iterations)


def _clock(call: Call) -> tuple[float, Any]:
    start = time.perf_counter()
    output = call()
    return time.perf_counter() - start, output


def _best(call: Call, plan: Plan) -> float:
    rounds = timeit.repeat(call, repeat=plan.rounds, number=plan.iterations)
    return min(rounds, default=math.inf) / plan.iterations
