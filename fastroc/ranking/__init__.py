"""The rank table, the routes that build it, and the metrics defined on it."""
