"""Photos and PDFs: keeping them, and the entries that receipts and appointment cards propose."""
