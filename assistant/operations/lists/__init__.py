"""Lists of any name."""
