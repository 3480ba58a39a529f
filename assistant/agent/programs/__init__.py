"""Other programs' tools, reached as an MCP client. Only a turn with a model connects to them."""
