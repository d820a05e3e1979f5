"""Many targets, and the mean over them."""
