"""Keeps memories in SQLite and finds them again. Knows nothing of agents or terminals."""
