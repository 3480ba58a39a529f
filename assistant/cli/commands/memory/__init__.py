"""The `memory` commands, and `undo`."""
