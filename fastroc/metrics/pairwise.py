"""scikit-learn's own `metrics.pairwise`, so that it can be imported from here too."""

import sys

from sklearn.metrics import pairwise

sys.modules[__name__] = pairwise
