"""Folders of notes as other tools keep them, and mounting those."""
