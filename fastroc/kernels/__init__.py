"""Numba loops: arrays in, arrays that the caller allocated out."""
