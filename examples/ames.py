"""Ames mutagenicity from SMILES: a random forest on Morgan fingerprints, cross-validated.

    python examples/ames.py smiles_cas_N6512.smi [--trees N] [--figure FIGURE.png]

The file is the benchmark of Hansen et al. 2009 (doi:10.1021/ci900161g): a SMILES, a CAS number
and a label on each line, separated by tabs. Label 1 means mutagenic.
"""

import argparse
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict, cross_val_score, train_test_split

import fastroc
from fastroc import chem, metrics

THRESHOLD = 0.5
FOLDS = 5

parser = argparse.ArgumentParser(description="Cross-validate a forest on the Ames benchmark.")
parser.add_argument("path", type=Path, help="smiles_cas_N6512.smi")
parser.add_argument("--trees", type=int, default=500, help="fewer are quicker (default: 500)")
parser.add_argument("--figure", type=Path, help="save the figure here instead of showing it")
args = parser.parse_args()
if not args.path.is_file():
    parser.error(f"{args.path} is not a file")

molecules = chem.read_molecules(args.path)
with warnings.catch_warnings(action="ignore", category=chem.UnparsedWarning):  # Listed below.
    fingerprints = chem.fingerprints(molecules, kind="morgan", radius=2, n_bits=2048)
print(f"{len(fingerprints.failures)} of {len(molecules):,} rows do not parse, and are left out:")
for row, reason in fingerprints.failures.items():
    print(f"  line {molecules.lines[row]} (CAS {molecules.ids[row]}): {reason}")

X = csr_matrix(fingerprints[fingerprints.valid].to_dense())  # Trees grow sooner on sparse bits.
y = np.array(molecules.columns["3"], int)[fingerprints.valid]
X_train, _, y_train, _ = train_test_split(X, y, random_state=0)  # The test part stays unseen.
forest = RandomForestClassifier(args.trees, random_state=0, n_jobs=-1)
scores = cross_val_predict(forest, X_train, y_train, cv=FOLDS, method="predict_proba")[:, 1]

called = scores >= THRESHOLD
print(f"\nOut-of-fold predictions for {len(y_train):,} compounds, at {THRESHOLD}:")
print(metrics.confusion_matrix(y_train, called))
for name, value in {
    "accuracy": metrics.accuracy_score(y_train, called),
    "precision": metrics.precision_score(y_train, called),
    "recall": metrics.recall_score(y_train, called),
    "F1": metrics.f1_score(y_train, called),
    "AP": metrics.average_precision_score(y_train, scores),
    "AUC": metrics.roc_auc_score(y_train, scores),
}.items():
    print(f"{name:<10} {value:.3f}")

# The same numbers in one call, each with its interval.
result = fastroc.evaluate(y_train, scores, threshold=THRESHOLD, name="forest")
print(f"\n{result}")

by_fold = cross_val_score(forest, X_train, y_train, cv=FOLDS, scoring=fastroc.get_scorer("roc_auc"))
print(f"\nAUC by fold: {' '.join(f'{auc:.3f}' for auc in by_fold)}; mean {by_fold.mean():.3f}")

figure, axes = plt.subplots(2, 2, figsize=(9, 8), layout="constrained")
result.plot("confusion", ax=axes[0, 0], classes=("not mutagenic", "mutagenic"))
result.plot("threshold", ax=axes[0, 1])
result.plot("pr", ax=axes[1, 0])
result.plot("roc", ax=axes[1, 1])

if args.figure:
    figure.savefig(args.figure)
else:
    plt.show()
