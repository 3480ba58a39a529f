"""Finds and ranks memories for a query."""
