"""Checks and tidies a whole profile."""
