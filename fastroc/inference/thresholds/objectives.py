"""What a threshold is chosen for, and the figures that say how well it does."""

import math
from dataclasses import dataclass

import numpy as np

from fastroc.inputs.errors import invalid_option
from fastroc.inputs.options import check_choice, check_fraction, is_number
from fastroc.kernels import choosing
from fastroc.kernels.runtime import Array
from fastroc.ranking import confusion
from fastroc.ranking.confusion import Confusion

_AIMS = {
    "youden": "the highest Youden's J",
    "f1": "the highest F1",
    "mcc": "the highest MCC",
    "cost": "the lowest cost",
    "sensitivity": "the highest sensitivity",
    "specificity": "the highest specificity",
}
_AT_A_PREVALENCE = confusion.precision, confusion.npv, confusion.accuracy, confusion.f1


@dataclass(frozen=True)
class Objective:
    name: str
    min_sensitivity: float | None
    min_specificity: float | None
    miss_cost: float
    false_alarm_cost: float
    prevalence: float | None

    def __post_init__(self) -> None:
        check_choice("objective", self.name, _AIMS)
        for rate, least in self.requirements.items():
            if not (is_number(least) and least == 0):
                check_fraction(f"min_{rate}", least, one_allowed=True)
        if self.prevalence is not None:
            check_fraction("prevalence", self.prevalence)
        for option in ("miss_cost", "false_alarm_cost"):
            cost = getattr(self, option)
            if not (is_number(cost) and 0 < float(cost) < math.inf):
                raise invalid_option(option, cost, "a finite number above 0")
            if cost != 1 and self.name != "cost":
                raise ValueError(f"{option} counts only under objective='cost'. Pass that too.")
        other = {"sensitivity": "specificity", "specificity": "sensitivity"}.get(self.name)
        if other and other not in self.requirements:
            raise ValueError(
                f"objective={self.name!r} is met by calling all rows alike. Pass min_{other} too."
            )

    @property
    def requirements(self) -> dict[str, float]:
        asked = {"sensitivity": self.min_sensitivity, "specificity": self.min_specificity}
        return {rate: least for rate, least in asked.items() if least is not None}

    @property
    def goal(self) -> choosing.Goal:
        kind, miss, false_alarm = {
            "youden": (choosing.RATES, 1, 1),
            "sensitivity": (choosing.RATES, 1, 0),
            "specificity": (choosing.RATES, 0, 1),
            "cost": (choosing.COST, self.miss_cost, self.false_alarm_cost),
            "f1": (choosing.F1, 0, 0),
            "mcc": (choosing.MCC, 0, 0),
        }[self.name]
        rest = self.prevalence, self.min_sensitivity, self.min_specificity
        return choosing.Goal(kind, *(float(x or 0) for x in (miss, false_alarm, *rest)))

    def figures(self, counts: Confusion) -> dict[str, Array]:
        """Each figure of `counts`, which may hold arrays; NaN where it is undefined."""
        with np.errstate(invalid="ignore", divide="ignore"):
            tpr = np.divide(*confusion.recall(counts))
            tnr = np.divide(*confusion.specificity(counts))
            if self.prevalence is not None:
                p, n = float(self.prevalence), 1 - float(self.prevalence)
                counts = Confusion(n * tnr, n * (1 - tnr), p * (1 - tpr), p * tpr)
            found = {"sensitivity": tpr, "specificity": tnr}
            found |= {f.__name__: np.divide(*f(counts)) for f in (*_AT_A_PREVALENCE, confusion.mcc)}
            found["youden"] = tpr + tnr - 1
            if self.name == "cost":
                paid = float(self.miss_cost) * counts.fn + float(self.false_alarm_cost) * counts.fp
                found["cost"] = paid / sum(counts)
        return found

    def __str__(self) -> str:
        text = _AIMS[self.name]
        if self.name == "cost":
            miss, false_alarm = self.goal.miss, self.goal.false_alarm
            text += f" a row (a miss costs {miss:g}, a false alarm {false_alarm:g})"
        return f"{text}, with {self.required()}" if self.requirements else text

    def required(self) -> str:
        return " and ".join(
            f"{rate} at least {float(least):g}" for rate, least in self.requirements.items()
        )
