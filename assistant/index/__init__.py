"""The models that turn text into vectors and scores, and the index of those vectors."""
