"""The options that subcommands share, and a check on how any option is typed."""

from enum import StrEnum, auto
from itertools import pairwise
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand, TyperOption

from fastroc.cli.output import fail


class Missing(StrEnum):
    omit = auto()
    worst = auto()


class Method(StrEnum):
    auto = "auto"
    percentile = "percentile"
    bca = "bca"
    delong = "delong"


class Poses(StrEnum):
    best = auto()
    all = auto()


class Stratify(StrEnum):
    auto = "auto"
    yes = "yes"
    no = "no"


RESAMPLES, CONFIDENCE = 2000, 0.95

MetricOption = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A metric, such as roc_auc or partial_auc@0.1. Repeatable."),
]
MissingOption = Annotated[
    Missing | None, Option(help="Leave out rows with no score, or rank them last.")
]
ResamplesOption = Annotated[
    int, Option(min=0, metavar="N", help="Bootstrap resamples; 0 for values alone.")
]
SeedOption = Annotated[int, Option(min=0, metavar="N", help="The seed of every random draw.")]
ConfidenceOption = Annotated[float, Option(metavar="LEVEL", help="The intervals' level.")]
MethodOption = Annotated[Method, Option(help="The kind of interval.")]
StratifyOption = Annotated[Stratify, Option(help="Keep each class's size fixed in the resamples.")]
JobsOption = Annotated[
    int | None, Option(min=1, metavar="N", help="Cores to use; by default, all of them.")
]


def resampling_options(
    resamples: int, seed: int, confidence: float, method: Method, stratify: Stratify
) -> dict[str, Any]:
    """These options as the library's keywords."""
    if not 0 < confidence < 1:
        fail(f"--confidence must lie between 0 and 1, as in 0.95, but is {confidence:g}.")
    return {
        "n_resamples": resamples,
        "random_state": seed,
        "confidence_level": confidence,
        "method": method.value,
        "stratify": "auto" if stratify is Stratify.auto else stratify is Stratify.yes,
    }


class Command(TyperCommand):
    """Refuses an option with no value. Left alone, the parser takes the next option as one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {
            name: option
            for option in self.params
            if isinstance(option, TyperOption)
            for name in option.opts
        }
        for word, following in pairwise([*args, None]):
            option = options.get(word or "")
            bare = following is None or following.partition("=")[0] in options
            if option and not option.is_flag and bare:
                fail(f"{word} needs a value: {word} {option.metavar or 'VALUE'}. {option.help}")
        return super().parse_args(ctx, args)
