"""team-brain: shared memory for a team's initiatives. `wire` is all that the client and the server share."""
