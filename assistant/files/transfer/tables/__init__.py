"""Tables, from CSV and Excel: their rows, what their columns mean, and the memories that they make."""
