"""Finds and ranks memories for a query, and judges whether they answer it."""
