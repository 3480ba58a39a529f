"""Files in, and memories out."""
