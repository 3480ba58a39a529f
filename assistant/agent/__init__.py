"""The agent: its tools, the executor, and the two planners that drive it, a model or rules."""
