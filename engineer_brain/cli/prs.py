"""`prs`."""

from engineer_brain.cli import options
from engineer_brain.cli.output import present_answer
from engineer_brain.operations.run import begin


def prs(
    workspace: options.WorkspaceOption = None,
    as_of: options.AsOf = None,
    as_json: options.Json = False,
    offline: options.Offline = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """List the pull requests that await your review, and your own.

    It needs `login github` or `login gitlab`.
    """
    from engineer_brain.operations.prs import as_text, prs

    run = begin(workspace, as_of=as_of, offline=offline)
    result = prs(run)
    present_answer(
        result, lambda: as_text(run, result), result.sources.values(), as_json=as_json, quiet=quiet, strict=strict
    )
