"""Reads the amounts in a sentence."""
