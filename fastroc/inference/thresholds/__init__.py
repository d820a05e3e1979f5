"""Choosing a threshold, and judging the choice out of bag."""
