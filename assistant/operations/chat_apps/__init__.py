"""What chat apps send through OpenAI's protocol, besides the user's new message."""
