"""The local side of team-brain: keys, requests, the queue, and the copies in a workspace."""
