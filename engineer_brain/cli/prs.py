"""`prs`."""

from engineer_brain.cli import options


def prs(run: options.Asking, out: options.Out) -> None:
    """List the pull requests that await your review, and your own.

    It needs `login github` or `login gitlab`.
    """
    from engineer_brain.operations.prs import as_text, prs

    result = prs(run)
    out.present_answer(result, lambda: as_text(run, result), result.sources.values())
