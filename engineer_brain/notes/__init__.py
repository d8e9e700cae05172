"""Markdown notes: what git never records."""
