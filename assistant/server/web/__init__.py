"""What the web app needs of the server: its files, its devices' keys, and HTTPS for a phone."""
