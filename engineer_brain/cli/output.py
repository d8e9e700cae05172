"""Results go to stdout; progress and warnings to stderr."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.progress import Progress, no_progress
from engineer_brain.core.text import one_line


class Document(Protocol):
    @property
    def warnings(self) -> list[Notice]: ...


def present(
    document: Document, text: Callable[[], str], *, as_json: bool = False, quiet: bool = False, strict: bool = False
) -> None:
    """Print an operation's result and its warnings."""
    if as_json:
        from engineer_brain.core.documents import to_json

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        result = to_json(document)
    else:
        result = text().rstrip("\n")
    with suppress(BrokenPipeError):  # `| head` has seen enough, but the warnings and the exit code still count
        print(result, flush=True)
    if not quiet:
        for notice in document.warnings:
            print_warning(notice)
    if strict and document.warnings:
        sys.exit(1)


def print_warning(notice: Notice) -> None:
    print(f"warning: {one_line(notice.message)}\n  fix: {one_line(notice.fix)}", file=sys.stderr)


def present_answer(
    document: Document, text: Callable[[], str], statuses: Iterable[str], *, as_json: bool, quiet: bool, strict: bool
) -> None:
    """For a verb that only asks services. If all failed, the warnings are the error, so they are always shown."""
    if set(statuses) - {"off"} == {"failed"}:
        present(document, text, as_json=as_json)
        sys.exit(RefusedError.exit_code)
    present(document, text, as_json=as_json, quiet=quiet, strict=strict)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """A bar on a terminal; nothing elsewhere."""
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for repositories", total=None)
        yield lambda label, done: bar.update(task, description=one_line(label), completed=done, total=1)
