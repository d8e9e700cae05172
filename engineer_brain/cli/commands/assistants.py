"""The hand-written commands under "Assistants": `install`, `uninstall`, `compile`, `context` and `mcp`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.streams import on_terminal, write_utf8
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import InputError
from engineer_brain.core.workspace import find_workspace
from engineer_brain.delivery.hooks import HOOK_FORMATS, MOMENTS
from engineer_brain.delivery.manifest import SCOPES, load_platforms
from engineer_brain.operations.parameters import Argument, DryRun, Option


def _suggest_platforms(typed: str) -> list[str]:
    """Return what is typed so far, with each name that may follow its last comma."""
    before, comma, _ = typed.rpartition(",")
    return [before + comma + name for name in (*load_platforms(), "all", "auto")]


# Declared here, and not on the operations, so that Tab does not wait for those to load.
_PlatformNames = Annotated[
    str, Argument("PLATFORM", suggest=_suggest_platforms, help="The assistant, or several with commas.")
]
_SCOPE_HELP = (
    "Where to write: in the workspace, in the assistant's personal files, or in each repository, hidden from git."
)
_HOOKS_HELP = "Add hooks that give the assistant your branch's ticket, and the notes that a prompt names."


def install(
    call: Call,
    platforms: _PlatformNames,
    scope: Annotated[str, Option("--scope", suggest=SCOPES, help=_SCOPE_HELP)] = "workspace",
    hooks: Annotated[bool, Option("--hooks", help=_HOOKS_HELP)] = False,
    no_hooks: Annotated[bool, Option("--no-hooks", help="Take their hooks out, and never offer any.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Install and, on a terminal, offer a wider scope, hooks and `read_files`."""
    from engineer_brain.operations import install as operation
    from engineer_brain.operations.platforms import render_report

    if hooks and no_hooks:
        raise InputError("--hooks and --no-hooks ask for opposite things.", "Give one.")
    wanted = hooks if hooks or no_hooks else None
    output = call.output
    with output.progress(call.run) as run:
        result = operation.install(run, platforms, scope=scope, hooks=wanted, dry_run=dry_run)
    asking = not (output.as_json or output.quiet or output.strict or dry_run) and on_terminal()
    output.present(result, lambda: render_report(run, "install", result, asking=asking))
    if asking:
        from engineer_brain.cli.commands.install_offers import follow_up

        follow_up(call.run, result)


def uninstall(
    call: Call,
    platforms: _PlatformNames,
    scope: Annotated[str | None, Option("--scope", suggest=SCOPES, help="Only this scope, not all three.")] = None,
    dry_run: DryRun = False,
) -> None:
    from engineer_brain.operations import install as operation
    from engineer_brain.operations.platforms import render_report

    result = operation.uninstall(call.run, platforms, scope=scope, dry_run=dry_run)
    call.output.present(result, lambda: render_report(call.run, "uninstall", result))


def compile(
    call: Call,
    check: Annotated[bool, Option("--check", help="Write nothing, and exit 1 if a file is out of date.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Rebuild the assistants' files, or check them."""
    from engineer_brain.operations.compile import compile_targets
    from engineer_brain.operations.platforms import render_report

    result = compile_targets(call.run, dry_run=dry_run or check)
    call.output.present(result, lambda: render_report(call.run, "compile", result, diffs=dry_run))
    if check and result.files:
        sys.exit(1)


def context(
    call: Call,
    format: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="FORMAT",
            suggest=["markdown", "json", "xml", "yaml", "toml"],
            help="By default, Markdown.",
        ),
    ] = None,
    budget: Annotated[
        int | None, Option("--budget", metavar="TOKENS", min=1, help="Drop the least useful lines to fit.")
    ] = None,
) -> None:
    """Print the profile. Here `--json` is a format of the profile, and does not print the operation's result."""
    from engineer_brain.operations import context as operation

    run = call.run
    if call.output.as_json:
        if format not in (None, "json"):
            raise InputError("--json and --format ask for different formats.", "Give one.")
        format = "json"
    result = operation.context(run, format or "markdown", budget=budget)
    if result.format != "markdown":
        write_utf8()
    replace(call.output, as_json=False).present(result, lambda: result.text)


def hook(
    call: Call,
    assistant: Annotated[str, Argument("ASSISTANT", suggest=list(HOOK_FORMATS), help="The assistant that runs it.")],
    moment: Annotated[str, Argument("MOMENT", suggest=MOMENTS, help="As a conversation starts, or with a prompt.")],
) -> None:
    """Run a hook. This declares its help and completion: `cli/main.py` runs an ordinary call without typer."""
    from engineer_brain.hooks.command import parse_call, run_hook

    workspace = str(call.workspace) if call.workspace else None
    run_hook(parse_call([assistant, moment])._replace(workspace=workspace))


def mcp(
    call: Call,
    workspace: Path | None,
    author: list[str] | None,
    as_of: str | None,
    offline: bool,
    surface: Annotated[
        Literal["full", "verbs"], Option("--surface", help="Every tool, or only gbrain's seven memory verbs.")
    ] = "full",
) -> None:
    """Serve the tools on stdio, until the assistant closes it."""
    found = find_workspace(workspace)
    parse_moment(as_of)  # a wrong date stops the start, not every call

    from engineer_brain.mcp.scope import Scope
    from engineer_brain.mcp.stdio import serve_stdio

    scope = Scope(found, tuple(author or ()), as_of, offline)
    if surface == "verbs":
        from engineer_brain.mcp.verbs.table import verbs_server

        serve_stdio(verbs_server(scope), found.root)
    else:
        from engineer_brain.mcp.table import personal_server

        serve_stdio(personal_server(scope), found.root)
