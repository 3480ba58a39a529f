"""People: who is who, what holds of them now, and the answers to questions about them."""
