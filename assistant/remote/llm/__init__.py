"""Talks to model providers and web search. It knows nothing of memories."""
