"""Warnings from deep inside a command, which join those of its result when a surface presents it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from engineer_brain.core.errors import Notice

Result = TypeVar("Result")


class _Collector(threading.local):
    """Where a thread's warnings go while it is inside `collect_warnings`."""

    warnings: list[Notice] | None = None


_collector = _Collector()


def warn(notice: Notice) -> None:
    """Add a warning to the result of the command that this thread runs, unless it has it already."""
    if _collector.warnings is not None and notice not in _collector.warnings:
        _collector.warnings.append(notice)


@contextmanager
def collect_warnings() -> Iterator[list[Notice]]:
    """Gather what this thread gives to `warn` inside the block."""
    outer = _collector.warnings
    _collector.warnings = []
    try:
        yield _collector.warnings
    finally:
        _collector.warnings = outer


def with_warnings(result: Result, warnings: Iterable[Notice] | None = None) -> Result:
    """Return an operation's result with `warnings` added to its own: by default, those collected so far."""
    if warnings is None:
        warnings = _collector.warnings or []
    record: Any = result
    added = [warning for warning in warnings if warning not in record.warnings]
    if not added:
        return result
    extended: Result = replace(record, warnings=[*record.warnings, *added])
    return extended
