"""Similarity screens, from files of molecules to an evaluation. Needs RDKit."""

from fastroc.screening.compounds import Compounds, read_compounds
from fastroc.screening.results import Screen, evaluate_screen
from fastroc.screening.scores import write_scores
from fastroc.screening.search import Library, Search, draw_queries

__all__ = [
    "Compounds",
    "Library",
    "Screen",
    "Search",
    "draw_queries",
    "evaluate_screen",
    "read_compounds",
    "write_scores",
]
