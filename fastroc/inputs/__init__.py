"""Turns whatever users pass into clean contiguous arrays, and words the errors about it."""
