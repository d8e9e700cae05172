"""The verbs of notes, the inbox and proposals."""
