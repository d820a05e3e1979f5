"""The kinds of target. A miss is reported and never fails a run: timings depend on the machine."""

from collections.abc import Mapping
from dataclasses import dataclass

FASTEST = "fastest peer"
MISSED = "MISSED"


def _word(met: bool) -> str:
    return "met" if met else MISSED


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


@dataclass(frozen=True)
class Faster:
    """At least `factor` times as fast as a peer."""

    factor: float
    than: str = FASTEST

    def __str__(self) -> str:
        return f"{self.factor:g}x {self.than}"

    def verdict(self, ours: float, peers: Mapping[str, float | None]) -> str:
        rivals = list(peers.values()) if self.than == FASTEST else [peers[self.than]]
        costs = [cost for cost in rivals if cost is not None]
        if not costs:
            return "unknown"
        ratio = min(costs) / ours
        met = ratio >= self.factor
        # A peer that gave no time may be the fastest.
        word = "unknown" if met and None in rivals else _word(met)
        return f"{word} ({times(ratio)})"


@dataclass(frozen=True)
class NoSlower:
    """At most `factor` times the cost of another call."""

    factor: float
    than: str

    def __str__(self) -> str:
        return f"at most {self.factor:g}x {self.than}"

    def verdict(self, ours: float, peers: Mapping[str, float | None]) -> str:
        other = peers[self.than]
        if other is None:
            return "unknown"
        return f"{_word(ours <= self.factor * other)} ({times(ours / other)})"


@dataclass(frozen=True)
class AtMost:
    """A ceiling on the cost itself, in its section's unit."""

    limit: float
    symbol: str

    def __str__(self) -> str:
        return f"at most {self.limit:g} {self.symbol}"

    def verdict(self, ours: float, peers: Mapping[str, float | None]) -> str:
        return _word(ours <= self.limit)
