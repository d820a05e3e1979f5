"""A result as one self-contained page: tables, plots, what was left out, and methods."""

from fastroc.extras import require

require("A report", "matplotlib", "jinja2")

from fastroc.report.page import html  # noqa: E402

__all__ = ["html"]
