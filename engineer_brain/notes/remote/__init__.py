"""Carries the user's own text between their machines, through a git remote of theirs."""
