"""Measurements of the product. `python -m benchmarks DATA_FOLDER` runs them all."""
