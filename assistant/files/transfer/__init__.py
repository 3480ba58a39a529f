"""Taking memories out as files, and bringing files and other assistants' exports in."""
