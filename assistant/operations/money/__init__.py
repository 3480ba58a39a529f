"""Totals: which entries a question means, and the arithmetic on them."""
