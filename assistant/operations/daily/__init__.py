"""Digests that need no model: the brief of a day, and the review of a period."""
