"""Puts memories into words, in Chinese and English."""
