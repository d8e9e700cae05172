"""Meetings: reading transcripts and minutes, keeping them, and the notes that are made of them."""
