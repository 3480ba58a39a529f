"""The browsers and phones that have a key of their own."""
