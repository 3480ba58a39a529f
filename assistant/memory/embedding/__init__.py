"""Turns memories into vectors, and keeps those in the record."""
