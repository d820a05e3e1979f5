"""Example predictions, made from the Wisconsin diagnostic data that scikit-learn bundles."""

from fastroc.kernels.runtime import Array


def held_out_predictions() -> tuple[Array, Array]:
    """Whether each tumour is malignant, and the probability of that from a model blind to it."""
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data = load_breast_cancer()
    malignant = data.target_names[data.target] == "malignant"  # Its label 1 means benign.
    model = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, data.data, malignant, cv=folds, method="predict_proba")
    return malignant, probabilities[:, 1]
