"""A linear SVM on the Wisconsin breast-cancer data: ROC curve, AUC, and a threshold of 0.4.

    python examples/breast_cancer.py [FIGURE.png]

Apart from the last step, this is an ordinary scikit-learn script with one import changed.
As in the data set, label 1, the positive class, means benign.
"""

import sys

import matplotlib.pyplot as plt
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

import fastroc
from fastroc import metrics  # In place of: from sklearn import metrics

THRESHOLD = 0.4

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
model = CalibratedClassifierCV(SVC(kernel="linear"), ensemble=False).fit(X_train, y_train)
scores = model.predict_proba(X_test)[:, 1]

fpr, tpr, _ = metrics.roc_curve(y_test, scores)
auc = metrics.auc(fpr, tpr)
print(f"AUC {auc:.2f}\n")

called = scores >= THRESHOLD
print(f"At {THRESHOLD}:\n{metrics.confusion_matrix(y_test, called)}")
for score in (
    metrics.accuracy_score,
    metrics.precision_score,
    metrics.recall_score,
    metrics.specificity_score,
    metrics.f1_score,
):
    print(f"{score.__name__:<18} {score(y_test, called):.3f}")

# The same numbers in one call, each with its interval.
print(f"\n{fastroc.evaluate(y_test, scores, threshold=THRESHOLD, name='linear SVM')}")

metrics.RocCurveDisplay(fpr=fpr, tpr=tpr, roc_auc=auc, name="linear SVM").plot()
if len(sys.argv) > 1:
    plt.savefig(sys.argv[1])
else:
    plt.show()
