"""Looks after the record's files: backups, restores and erasure."""
