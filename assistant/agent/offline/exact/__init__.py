"""Requests that have one right answer. Each module's `handle` is tried in its `ORDER`."""
