"""Judges what search found: whether it answers a question, or is updated by a statement."""
