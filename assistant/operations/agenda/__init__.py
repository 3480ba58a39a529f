"""What is due, and changing when."""
