"""What every other package shares: a memory, a schedule, requests, replies, settings and errors."""
