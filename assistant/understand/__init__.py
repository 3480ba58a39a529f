"""Reads words: a message into typed requests, and a sentence into its structure. It never sees the store."""
