"""Each command reads its options, makes one call to the service, and draws the result."""
