"""scikit-learn's own `metrics.cluster`, so that it can be imported from here too."""

import sys

from sklearn.metrics import cluster

sys.modules[__name__] = cluster
