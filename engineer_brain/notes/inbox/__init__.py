"""Captured lines: their format, what they mean, and where they are filed."""

INBOX = "inbox.md"
