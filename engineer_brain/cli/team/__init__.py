"""The `team-brain` command line."""
