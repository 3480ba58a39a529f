"""Exact operations on memories: the agenda, changes, trips, lists, totals and people."""
