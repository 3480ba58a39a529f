"""The weather, for a place or for home."""
