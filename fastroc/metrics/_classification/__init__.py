"""Metrics of predicted labels, all from confusion counts."""

__all__: list[str] = []
