"""Checks on keyword options."""

import difflib
import sys
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np

from fastroc.inputs.errors import invalid_option

# Made once, since a union takes longer to make than to check.
_FLAG, _NUMBER, _LABEL = bool | np.bool_, float | Real, int | str | np.bool_ | Real


def is_number(value: object) -> TypeGuard[float]:
    """Whether `value` is a real number that `float` takes."""
    if isinstance(value, int):
        return abs(value) <= sys.float_info.max
    return isinstance(value, _NUMBER)


def check_choice(name: str, value: object, choices: Collection[str | None]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise invalid_option(name, value, f"one of {', '.join(map(repr, choices))}")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, _FLAG):
        raise invalid_option(name, value, "True or False")


def check_switch(name: str, value: object) -> None:
    if not (isinstance(value, _FLAG) or (isinstance(value, str) and value == "auto")):
        raise invalid_option(name, value, "True, False or 'auto'")


def check_label(name: str, value: object) -> None:
    if not isinstance(value, _LABEL):
        raise invalid_option(name, value, "a number, a string or a boolean")


def check_integer(name: str, value: Any, lowest: int, highest: int) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and lowest <= value <= highest):
        raise invalid_option(name, value, f"a whole number from {lowest:,} to {highest:,}")


def check_n_jobs(n_jobs: int | None) -> None:
    if n_jobs is not None:
        check_integer("n_jobs", n_jobs, -(1 << 16), 1 << 16)
        if n_jobs == 0:
            raise invalid_option("n_jobs", 0, "a number of cores, or -1 for all")


def check_fraction(name: str, value: object, one_allowed: bool = False) -> None:
    if not is_number(value) or not (0 < float(value) < 1 or (one_allowed and value == 1)):
        upper = "at most 1" if one_allowed else "below 1"
        raise invalid_option(name, value, f"a number above 0 and {upper}")


def unknown_name(argument: str, name: object, known: Collection[str]) -> ValueError:
    nearest = difflib.get_close_matches(str(name).lower(), known, 1, 0.5)
    return ValueError(
        f"{argument} includes {name!r}, which is unknown."
        + (f" Did you mean {nearest[0]!r}?" if nearest else "")
        + f" Choose from: {', '.join(known)}."
    )
