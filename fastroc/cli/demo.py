"""`fastroc demo`."""

import sys

import fastroc
from fastroc.cli.output import (
    Format,
    FormatOption,
    ReportOption,
    check_report,
    file_errors,
    library_messages,
    show,
)


def demo(output_format: FormatOption = Format.table, report: ReportOption = None) -> None:
    """Compare three models of a ChEMBL series, starting from its SMILES."""
    with file_errors():
        check_report(report)

    from fastroc.screening.demo import ACTIVE_FROM, ASSAY, N_FOLDS, held_out_predictions

    print(
        f"Data: assay {ASSAY} from ChEMBL (EMBL-EBI, CC BY-SA 3.0), shipped with RDKit.\n"
        f"A compound is active at an Act of {ACTIVE_FROM} or more. Three models learn from\n"
        f"Morgan fingerprints in {N_FOLDS} folds, and score only scaffolds that they never saw.\n"
        "The groups that the intervals resample are those scaffolds.\n"
        "The first run also compiles the kernels, which later runs reuse.\n",
        file=sys.stderr,
    )
    with file_errors():
        active, scaffolds, scores = held_out_predictions()
    with library_messages():
        result = fastroc.compare(active, scores, groups=scaffolds)
    show(result, output_format, report, title=f"Three models of assay {ASSAY}")
