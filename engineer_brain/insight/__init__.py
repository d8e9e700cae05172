"""Pure functions from activity to changes, types, expertise, velocity and patterns."""
