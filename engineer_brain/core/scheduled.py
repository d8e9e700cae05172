"""Tells a run that the system's scheduler started from one that a person did."""

import os

VARIABLE = "ENGINEER_BRAIN_SCHEDULED"


def is_scheduled() -> bool:
    """Return whether this is a scheduled run, whose output nobody reads before it takes effect."""
    return os.environ.get(VARIABLE, "").strip() == "1"
