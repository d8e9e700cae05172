"""Brings the installed assistants' files up to date with BRAIN.md."""

from engineer_brain.delivery.records import Delivery
from engineer_brain.operations.run import Run


def refresh(run: Run, brain_text: str, *, dry_run: bool = False) -> Delivery:
    """Rewrite whatever is installed. No assistant can be installed yet."""
    return Delivery()
