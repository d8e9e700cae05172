"""Shared memory for a team. `wire`, with its checks, is all that the client and the server share."""
