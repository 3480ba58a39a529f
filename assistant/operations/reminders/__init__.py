"""Reminders that ring: on the desktop and through Apprise, once each."""
