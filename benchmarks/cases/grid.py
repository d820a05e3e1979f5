"""Every drop-in function, on every form of input, at three sizes."""

from benchmarks.forms import COLUMNS, DISTINCT_GRADES, FORMS
from benchmarks.functions import FUNCTIONS, cells
from benchmarks.harness import timing
from benchmarks.harness.model import Section

SECTION = Section(
    key="grid",
    title="Every function on every form of input",
    description=(
        "Each cell is scikit-learn's time over fastroc's, on the same containers in one process; "
        f"on many rows, a call of over {timing.CELL_TIMED_ONCE_ABOVE:g} s is timed once. "
        f"Multiclass, multilabel and sparse (CSR multilabel) targets have {COLUMNS} classes and "
        "macro averages; the other forms have two classes. Strings are a NumPy array, and "
        "categorical is a pandas column of strings. `metric_at_thresholds` runs its own library's "
        f"`f1_score` at {DISTINCT_GRADES} thresholds."
    ),
    position=26,
    cases=[
        case
        for size, rows in {"100": 100, "10^4": 10**4, "10^6": 10**6}.items()
        for case in cells(f"{size} rows", rows, FUNCTIONS, FORMS)
    ],
)
