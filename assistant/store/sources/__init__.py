"""What the record knows of files: the notes that are followed, and what was imported and exported."""
