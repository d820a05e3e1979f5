"""Rows that come in chunks: the same rank tables, from passes that never hold them all."""
