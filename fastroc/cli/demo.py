"""`fastroc demo`."""

import sys
from dataclasses import replace

import fastroc
from fastroc.cli.output import Format, FormatOption, library_messages, show


def demo(output_format: FormatOption = Format.table) -> None:
    """Evaluate a classifier on scikit-learn's breast-cancer data."""
    print(
        "Wisconsin breast-cancer data, with malignant as the positive class.\n"
        "Each tumour is scored by a logistic regression that did not see it (5 folds).\n"
        "The first run also compiles the kernels, which later runs reuse.\n",
        file=sys.stderr,
    )
    from fastroc.files.breast_cancer import held_out_predictions

    malignant, probability = held_out_predictions()
    with library_messages():
        result = fastroc.evaluate(malignant, probability, threshold=0.5, name="logistic regression")
    show(replace(result, pos_label="malignant"), output_format)
