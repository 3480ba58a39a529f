"""Every use case, once. Each takes the request's profile or context, and returns plain data."""
