"""Finding and reading memories."""
