"""Looks after the record: backups, erasure and checks."""
