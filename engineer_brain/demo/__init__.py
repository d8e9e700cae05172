"""Real git repositories that hold an invented team's work, for `engineer-brain demo`."""
