"""One function of each family on ten million rows, unlike the balanced rows of the other tables."""

from benchmarks.forms import VARIED
from benchmarks.functions import ONE_OF_EACH_FAMILY, cells
from benchmarks.harness.model import Section

SECTION = Section(
    key="large",
    title="Ten million rows of other kinds",
    description=(
        "Each cell is scikit-learn's time over fastroc's, in one process. Saturated probabilities "
        "pile up at 0 and 1, rounded ones have two decimals, and sorted ones come best first. "
        "Narrow means int8 labels and float32 scores."
    ),
    position=27,
    cases=cells("10^7 rows", 10**7, ONE_OF_EACH_FAMILY, VARIED),
)
