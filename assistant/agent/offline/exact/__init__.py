"""Requests that have one right answer, and so are answered before any model is asked."""
