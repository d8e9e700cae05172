"""`context`: the profile for a tool that we install nothing into."""

import io
import json
import math
import re
import sys
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from engineer_brain.brain.digest import read_digest
from engineer_brain.brain.lost_profile import find_lost_profile
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.records.digest import Digest
from engineer_brain.core.text.escaping import markdown, one_line
from engineer_brain.core.text.wording import plural, unknown_choice_error
from engineer_brain.delivery.escaping import neutralise
from engineer_brain.delivery.render import BYTES_PER_TOKEN
from engineer_brain.notes.preferences import with_preferences
from engineer_brain.operations.run import Run

Format = Literal["markdown", "json", "xml", "yaml", "toml"]


@dataclass(frozen=True)
class ContextResult:
    format: str
    text: str
    """The profile, ready to hand over."""
    tokens: int
    """An estimate of the text's size."""
    omitted: int
    """How many lines the budget had no room for."""
    warnings: list[Notice]


@dataclass(frozen=True)
class _ContextSection:
    title: str
    lines: list[str]


@dataclass(frozen=True)
class _ContextProfile:
    """What the templates get, and the shape of the JSON, YAML and TOML formats."""

    name: str
    updated: str
    sections: list[_ContextSection]
    omitted: int
    warnings: list[Notice]


def context(run: Run, format: str = "markdown", *, budget: int | None = None) -> ContextResult:
    """Return the profile as one text. With a `budget` of tokens, the least useful lines are dropped until it fits."""
    if format not in get_args(Format):
        raise unknown_choice_error("format", format, get_args(Format))
    if not run.workspace.brain.exists():
        raise InputError(f"There is no profile at {run.workspace.brain}.", "Run `engineer-brain update` to write it.")
    digest = with_preferences(read_digest(run.workspace), run.workspace, run.as_of.date())
    line_count = len(digest.lines)

    def with_lines(count: int) -> ContextResult:
        return _render_best_lines(run, format, digest, count)

    whole = with_lines(line_count)
    if budget is None or whole.tokens <= budget:
        return whole
    # The counts start at 1, so the index of the first that is too long is the greatest count that fits.
    fitting = bisect_left(range(1, line_count), True, key=lambda count: with_lines(count).tokens > budget)
    if not fitting:
        shortest = with_lines(min(1, line_count))
        least = min(whole.tokens, shortest.tokens)
        raise InputError(f"Nothing fits a budget of {plural(budget, 'token')}.", f"Give at least {least}.")
    return with_lines(fitting)


def _render_best_lines(run: Run, format: str, digest: Digest, count: int) -> ContextResult:
    """Return the profile with only its `count` most useful lines."""
    warnings = []
    if not digest.lines:
        lost = find_lost_profile(run.workspace)
        fix = "Run `engineer-brain update` to fill it."
        warnings.append(lost.warning() if lost else Notice("context", "BRAIN.md says nothing about you yet.", fix))
    escape = _ESCAPES.get(format, one_line)
    sections = [_ContextSection(title, lines) for title, lines in digest.keeping(count).sections(escape)]
    omitted = len(digest.lines) - count
    profile = _ContextProfile(escape(digest.name), escape(digest.updated), sections, omitted, warnings)
    if format in _SERIALISERS:
        text = _SERIALISERS[format](asdict(profile, dict_factory=_without_nulls if format == "toml" else dict))
    elif format == "xml":
        text = run.templates.render("context.xml.j2", it=profile)
    else:
        text = run.templates.render("context.md.j2", it=profile)
    tokens = math.ceil(len(text.encode()) / BYTES_PER_TOKEN)
    return ContextResult(format, text, tokens, omitted, warnings)


def _escape_markdown(text: str) -> str:
    return markdown(neutralise(text))


def _escape_xml(text: str) -> str:
    from html import escape

    legal = re.sub("[\ufffe\uffff]", "\ufffd", one_line(text))  # XML has no way to write these two
    return escape(legal, quote=False).replace('"', "&quot;")


def _without_nulls(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in fields if value is not None}


def _to_json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _to_yaml(data: dict[str, Any]) -> str:
    """Return `data` as YAML. Every text is quoted, since a reader of YAML 1.1 takes `no` or `12:30` for no text."""
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    def quote_texts(value: object) -> object:
        if isinstance(value, dict):
            return {key: quote_texts(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [quote_texts(inner) for inner in value]
        return DoubleQuotedScalarString(value) if isinstance(value, str) else value

    yaml = YAML()
    yaml.width = sys.maxsize
    stream = io.StringIO()
    yaml.dump(quote_texts(data), stream)
    return stream.getvalue()


def _to_toml(data: dict[str, Any]) -> str:
    import tomlkit

    return tomlkit.dumps(data)


_ESCAPES: dict[str, Callable[[str], str]] = {"markdown": _escape_markdown, "xml": _escape_xml}
_SERIALISERS: dict[str, Callable[[dict[str, Any]], str]] = {"json": _to_json, "yaml": _to_yaml, "toml": _to_toml}
