"""The planner that a model drives."""
