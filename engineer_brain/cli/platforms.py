"""`platforms`."""

from engineer_brain.cli import options
from engineer_brain.cli.deliveries import report


def platforms(run: options.InPlain, out: options.Out) -> None:
    """List the assistants, and what is found and installed here."""
    from engineer_brain.operations import platforms as operation

    result = operation.platforms(run)
    out.present(result, lambda: report(run, "platforms", result))
