"""Draws the README's figure, from the result of `fastroc demo`: python docs/figure.py"""

from pathlib import Path

from matplotlib.figure import Figure

import fastroc
from fastroc.screening.demo import held_out_predictions

active, scaffolds, scores = held_out_predictions()
result = fastroc.compare(active, scores, groups=scaffolds)

figure = Figure(figsize=(9.6, 4.2), layout="constrained")
left, right = figure.subfigures(1, 2)
result.plot("roc", ax=left.add_subplot())
upper, lower = right.subplots(2)
result.plot("forest", ax=upper)
result.plot("differences", ax=lower)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
