"""Everything that can be done to a profile, written once. Each area has its tools in `tools.py`."""
