"""The verbs of `team-brain`."""
