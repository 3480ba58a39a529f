"""`assistant serve`: one process for HTTP, instant commands, reminders and watched notes."""
