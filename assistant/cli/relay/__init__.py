"""Commands that a server runs. Only `host` may import more than the standard library does quickly."""
