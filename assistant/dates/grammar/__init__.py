"""Reads dates out of sentences, by the rules in `data/dates*.toml`."""
