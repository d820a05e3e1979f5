"""What there is to draw in each kind of result."""

from collections.abc import Mapping

from fastroc.inference import Comparison, CrossComparison, CrossEvaluation, Evaluation, Targets
from fastroc.inference.results import Result
from fastroc.screening.results import Screen

# A result, or evaluations that were made apart, by name.
Subject = Result | Mapping[str, Evaluation]


def runs_of(subject: Subject) -> dict[str, list[Evaluation]]:
    """Each model's evaluations: one, or one for each fold or repeat."""
    match subject:
        case Evaluation():
            return {subject.name: [subject]}
        case CrossEvaluation():
            return {subject.name: [fold for fold in subject.folds if fold is not None]}
        case CrossComparison():
            return {name: runs_of(model)[name] for name, model in subject.items()}
        case Screen():
            return {kind: subject.evaluations(kind) for kind in subject.kinds}
        case Targets():
            return {
                f"{target} {method}" if subject.several_methods else str(target): [model]
                for target, found in subject.comparisons.items()
                for method, model in found.items()
            }
        case Mapping() if subject and all(isinstance(m, Evaluation) for m in subject.values()):
            return {str(name): [model] for name, model in subject.items()}
    raise TypeError(
        "This plot takes the result of evaluate, compare, evaluate_targets or cross_evaluate, or a "
        f"mapping of names to evaluations, but was given a {type(subject).__name__}."
    )


def curved_runs(subject: Subject) -> dict[str, list[Evaluation]]:
    """Without the targets that lack a class."""
    runs = {name: [run for run in each if run.curves] for name, each in runs_of(subject).items()}
    if not any(runs.values()):
        raise ValueError("No target here has both classes, so there are no curves to plot.")
    return {name: each for name, each in runs.items() if each}


def models_of(subject: Subject) -> dict[str, Evaluation]:
    runs = curved_runs(subject)
    if any(len(each) > 1 for each in runs.values()):
        raise ValueError(
            f"This plot shows one {run_word(subject)} at a time. Pass that one's evaluation."
        )
    return {name: each[0] for name, each in runs.items()}


def run_word(subject: Subject) -> str:
    return "repeat" if isinstance(subject, Screen) else "fold"


def simplest(subject: Subject) -> Subject:
    """A screen with one set of queries is just its evaluation, and so on."""
    if isinstance(subject, Screen) and len(subject.results) == 1:
        return subject.results[0]
    if isinstance(subject, CrossEvaluation):
        return CrossComparison({subject.name: subject})
    if isinstance(subject, Evaluation):
        return Comparison({subject.name: subject}, [])
    return subject
