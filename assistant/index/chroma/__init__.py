"""The vector index, in the profile's folder or on a server."""
