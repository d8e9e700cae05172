"""Changes to notes and BRAIN.md that wait for the user's approval."""
