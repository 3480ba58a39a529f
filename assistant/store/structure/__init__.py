"""What sits beside a sentence: its list, its amounts and its claims."""
