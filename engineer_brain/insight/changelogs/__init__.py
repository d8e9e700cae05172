"""Reads changelogs, and finds the entry that tells of each change."""
