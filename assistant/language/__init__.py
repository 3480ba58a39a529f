"""Reads Chinese and English without a model: words, templates, and what a message is for."""
