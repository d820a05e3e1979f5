"""scikit-learn's metrics, with the same signatures and answers.

`from fastroc import metrics` replaces `from sklearn import metrics`. A name that fastroc does not
define, such as `r2_score`, is scikit-learn's own object, imported on first use.
"""

import importlib
from typing import Any

from fastroc.metrics import _classification, _losses, _named, _ranking
from fastroc.metrics._classification import *  # noqa: F403
from fastroc.metrics._losses import *  # noqa: F403
from fastroc.metrics._named import *  # noqa: F403
from fastroc.metrics._ranking import *  # noqa: F403
from fastroc.metrics._scorers import get_scorer as get_scorer

_OWN = [
    *_classification.__all__,
    *_losses.__all__,
    *_named.__all__,
    *_ranking.__all__,
    "get_scorer",
]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted({*_OWN, *importlib.import_module("sklearn.metrics").__all__})
    # Tools probe modules for private names, which must not cost an import of scikit-learn.
    if not name.startswith("_") and hasattr(
        theirs := importlib.import_module("sklearn.metrics"), name
    ):
        return getattr(theirs, name)
    raise AttributeError(f"module 'fastroc.metrics' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __getattr__("__all__")
