"""Tools that need no memories: sums, Python and the web."""
