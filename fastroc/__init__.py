"""Fast classification and virtual-screening metrics, with confidence intervals."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names resolve on first use, so that `import fastroc` loads not even NumPy.
_EXPORTS = {
    "fastroc.inference": ["Curve", "Estimate", "Evaluation", "evaluate"],
    "fastroc.metrics": [
        "auc",
        "average_precision_score",
        "precision_recall_curve",
        "roc_auc_score",
        "roc_curve",
    ],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = ["metrics"]
__all__ = [*_SUBMODULES, *sorted(_HOMES)]

if TYPE_CHECKING:
    from fastroc import metrics as metrics
    from fastroc.inference import *  # noqa: F403
    from fastroc.metrics import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"fastroc.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'fastroc' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
