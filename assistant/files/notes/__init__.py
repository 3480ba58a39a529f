"""Keeps the user's files and web pages searchable, as read-only passages among the memories."""
