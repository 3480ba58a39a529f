"""One reader for each kind of export. Each turns a file into entries, and stores nothing."""
