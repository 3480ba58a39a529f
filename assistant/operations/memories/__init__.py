"""Saving, changing and forgetting memories."""
