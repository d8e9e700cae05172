"""Mirrors notes, tasks and proposals into Notion's databases, and reads what people changed there."""
