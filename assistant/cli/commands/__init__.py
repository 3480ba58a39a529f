"""The commands. Each reads its options, makes one call to the service, and shows the result."""
