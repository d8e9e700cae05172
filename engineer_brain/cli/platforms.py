"""`platforms`."""

from engineer_brain.cli import options
from engineer_brain.cli.install import report
from engineer_brain.cli.output import present
from engineer_brain.operations.run import begin


def platforms(
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """List the assistants, and what is found and installed here."""
    from engineer_brain.operations import platforms as operation

    run = begin(options.one_workspace(folder, workspace))
    result = operation.platforms(run)
    present(result, lambda: report(run, "platforms", result), as_json=as_json, quiet=quiet, strict=strict)
