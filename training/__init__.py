"""The examples that the parser and the matcher learn from, and the scripts that train and score them."""
