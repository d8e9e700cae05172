"""BRAIN.md and its history."""
