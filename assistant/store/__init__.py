"""The record in SQLite: memories, their history, conversations and backups. All SQL is here."""
