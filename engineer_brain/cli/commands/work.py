"""The hand-written commands under "Your work": `quarterly`, `annual`, `dashboard` and `scan`."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

from engineer_brain.cli.commands.posting import Polish, ShowOnly, print_report
from engineer_brain.cli.framework.call import Call, run_and_print
from engineer_brain.cli.framework.output import Output, progress_bar
from engineer_brain.cli.framework.streams import write_utf8
from engineer_brain.core.errors import InputError
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run, begin


def quarterly(
    call: Call,
    quarter: str | None,
    since: str | None,
    until: str | None,
    format: str,
    polish: Polish = False,
    dry_run: ShowOnly = False,
) -> None:
    """Print the review. The parameters are named for their order in the help."""
    _print_review(call, format)


def annual(call: Call, year: str | None, format: str, polish: Polish = False, dry_run: ShowOnly = False) -> None:
    """Print the review. The parameters are named for their order in the help."""
    _print_review(call, format)


def _print_review(call: Call, format: str) -> None:
    """Run as any verb, but write UTF-8 to a file or pipe."""
    if call.output.as_json and format == "csv":
        raise InputError("--json and --format csv cannot be given together.", "Give one of them.")
    if call.values["dry_run"] and not call.values["polish"]:
        raise InputError("--dry-run shows what would be sent.", "Add --polish.")
    if not sys.stdout.isatty():
        write_utf8()  # a saved review keeps every character
    print_report(call)


def scan(
    call: Call,
    workspace_argument: Path | None,
    days: Annotated[int | None, Argument("DAYS", help="How far back to look. Default: 7.")] = None,
    days_option: Annotated[int | None, Option("--days", metavar="N", help="As DAYS.")] = None,
    *,
    author_pattern: str | None,
    all_authors: bool,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of --json, and stop.")] = False,
) -> None:
    """Run as any verb, but take the days in any of three places, or print the schema."""
    from engineer_brain.core.records.serialization import json_schema
    from engineer_brain.operations.scan import DEFAULT_DAYS
    from engineer_brain.reports.scan import Scan

    if schema:
        print(json.dumps(json_schema(Scan), indent=2))
        return
    if workspace_argument and days is None and _is_number(workspace_argument):
        days = int(str(workspace_argument))
        workspace_argument = None
    if days is None:
        days = DEFAULT_DAYS if days_option is None else days_option
    elif days_option not in (None, days):
        raise InputError(f"Two numbers of days were given: {days} and {days_option}.", "Give one.")
    run_and_print(call.with_values(workspace_argument=workspace_argument, days=days))


def _is_number(folder: Path) -> bool:
    """Return whether the word is a number of days: `scan 30` means thirty days, unless a folder has that name."""
    return str(folder).isdecimal() and not folder.is_dir()


def dashboard(
    call: Call,
    port: Annotated[
        int | None,
        Option("--port", metavar="PORT", min=0, max=65535, help="By default 7431, or any that is free. 0 takes any."),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Print the address, and open no browser.")] = False,
    export: Annotated[
        Path | None,
        Option("--export", metavar="FILE.html", help="Write one self-contained page without notes, and exit."),
    ] = None,
    quarters: Annotated[
        list[str] | None,
        Option("--quarter", metavar="QUARTER", help="A review to export. Repeatable. By default, this and last."),
    ] = None,
    anonymize: Annotated[bool, Option("--anonymize", help="Export no names, paths, links or messages.")] = False,
    demo: Annotated[bool, Option("--demo", help="Show the sample workspace in place of yours.")] = False,
    *,
    workspace: Path | None,
    author: list[str] | None,
    as_of: str | None,
    offline: bool,
    quiet: bool,
) -> None:
    """Serve the dashboard until Ctrl-C, or export it as one page."""
    if not export and (anonymize or quarters):
        flag = "--anonymize" if anonymize else "--quarter"
        raise InputError(f"{flag} is for an export.", "Add --export FILE.html.")
    if export and port is not None:
        raise InputError("--port cannot go with --export, which starts no server.", "Give one of them.")
    if demo and (workspace or author):
        raise InputError("--demo has its own workspace and author.", "Leave out --workspace and --author, or --demo.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the sample's folder is removed
    with ExitStack() as stack:
        if demo:
            from engineer_brain.operations.sample_workspace import sample_workspace

            with progress_bar(quiet) as progress:
                workspace = stack.enter_context(sample_workspace(as_of, progress))
        begin_run = partial(begin, begin(workspace).workspace.root, authors=author, as_of=as_of, offline=offline)
        if export:
            _export_dashboard(begin_run, export, quarters or [], anonymize=anonymize, demo=demo, quiet=quiet)
        else:
            _serve_dashboard(begin_run, port, open_browser=not no_open, demo=demo, quiet=quiet)


def _export_dashboard(
    begin_run: Callable[..., Run], file: Path, quarters: list[str], *, anonymize: bool, demo: bool, quiet: bool
) -> None:
    from engineer_brain.dashboard.export import export

    file = Path(os.path.expanduser(file))  # noqa: PTH111 - never raises
    with progress_bar(quiet) as progress:
        page = export(begin_run(progress=progress), file, quarters, anonymous=anonymize, sample=demo)
    Output(quiet=quiet).present(page, lambda: f"Wrote {page.path} ({page.size / 1000:,.0f} kB).")


def _serve_dashboard(
    begin_run: Callable[..., Run], port: int | None, *, open_browser: bool, demo: bool, quiet: bool
) -> None:
    from engineer_brain.core.background import open_in_browser
    from engineer_brain.dashboard.listener import listen
    from engineer_brain.dashboard.result_cache import ResultCache

    listener = listen(port)
    with closing(ResultCache(begin_run)) as results:
        print(listener.address, flush=True)
        if not quiet:
            shown = "sample data" if demo else results.run.workspace.root
            print(f"Showing {shown}. Keep that address to yourself. Press Ctrl-C to stop.", file=sys.stderr)
        if open_browser:
            open_in_browser(listener.address)
        from engineer_brain.dashboard.server import serve  # it is slow to load, so the browser starts meanwhile

        serve(listener, results, sample=demo)
