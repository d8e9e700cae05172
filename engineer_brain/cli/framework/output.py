"""Prints a verb's result to stdout, and its progress and warnings to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from engineer_brain.cli.framework.streams import write_utf8
from engineer_brain.core.errors import Notice
from engineer_brain.core.progress import Progress, no_progress
from engineer_brain.core.storage.shown_warnings import mark_as_shown
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.warnings import with_warnings

if TYPE_CHECKING:
    from engineer_brain.operations.run import Run


class HasWarnings(Protocol):
    """An operation's result."""

    @property
    def warnings(self) -> list[Notice]: ...


@runtime_checkable
class HasOmissions(Protocol):
    """A result whose text is meant for other people, so that what it leaves out is told to the user apart from it."""

    @property
    def omissions(self) -> list[str]: ...


@dataclass(frozen=True)
class Output:
    """Prints a result as `--json`, `--strict` and `--quiet` ask."""

    as_json: bool = False
    strict: bool = False
    quiet: bool = False

    def present(self, result: HasWarnings, as_text: Callable[[], str | None]) -> None:
        """Print a result and its warnings. It is printed as JSON with `--json`, or if `as_text` returns None."""
        text = None if self.as_json else as_text()
        result = with_warnings(result)  # only now, since an override may fail while the text is made
        omissions = result.omissions if text is not None and isinstance(result, HasOmissions) else []
        if text is None:
            from engineer_brain.core.records.serialization import to_json

            write_utf8()
            text = to_json(result)
        with suppress(BrokenPipeError):  # `| head` has seen enough, but the warnings and the exit code still count
            print(text.rstrip("\n"), flush=True)
        if not self.quiet:
            for notice in result.warnings:
                print_warning(notice)
            for omission in omissions:
                print(f"note: {omission}", file=sys.stderr)
        if self.strict and result.warnings:
            sys.exit(1)

    def render(self, templates: Templates, template: str, result: HasWarnings, **values: object) -> None:
        """Print a result in the words of a template, which knows it as `it`."""
        self.present(result, lambda: templates.render(template, it=result, **values))

    @contextmanager
    def progress(self, run: "Run") -> "Iterator[Run]":
        """Yield a copy of `run` that shows its progress on a bar."""
        with progress_bar(self.quiet) as progress:
            yield replace(run, progress=progress)


def print_warning(notice: Notice) -> None:
    """Print a warning with its fix or, if it needs none, a note."""
    if notice.reassurance:
        print(f"note: {one_line(notice.message)}\n  Nothing to do: {one_line(notice.reassurance)}", file=sys.stderr)
    else:
        print(f"warning: {one_line(notice.message)}\n  fix: {one_line(notice.fix)}", file=sys.stderr)
    if notice.code == "secret_masked":
        mark_as_shown(notice)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """Yield a function that moves a bar on the terminal. Without a terminal, it does nothing."""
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
