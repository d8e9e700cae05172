"""Lays out `--help` as plain text, which people and assistants both read.

typer's own panels load rich, and print each parameter's Python type: `<bool>` after every switch.
"""

import shutil
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence

import typer

from engineer_brain.cli.framework.manual import SHARED_HEADING, CommandHelp, Row

_WIDEST_LINE = 100
_WIDEST_NAME = 24

Block = list[str]
"""Lines that an empty line sets apart from the next."""


def command_help(command: CommandHelp) -> str:
    """Return the help page of one verb."""
    return _join_blocks(
        *_opening(command),
        _section("Commands", _table(_summaries(command, command.commands))),
        _section("Examples", [f"  {line}" for line in command.examples]),
        _section("Arguments", _table(command.arguments)),
        _section("Options", _table(command.options)),
        _section(SHARED_HEADING, _table(command.shared)),
    )


def program_help(
    program: CommandHelp, first: Sequence[str], headings: Mapping[str, Iterable[str]], only_named: Collection[str]
) -> str:
    """Return the program's help page. The verbs in `first` lead, each with an example, and the others follow.

    Those in `only_named` share the last row under their heading.
    """
    name_width = max(len(verb) for verb in program.commands)
    start_here = []
    for verb in first:
        start_here += _table(_summaries(program, [verb]), name_width)
        start_here.append(f"  {'':{name_width}}  $ {program.commands[verb].examples[0]}")
    blocks = [*_opening(program), _section("Start here", start_here)]
    for heading, verbs in headings.items():
        rows = _summaries(program, [verb for verb in verbs if verb not in first and verb not in only_named])
        if names := [verb for verb in verbs if verb in only_named]:
            rows.append(("", f"Also: {', '.join(names)}"))
        blocks.append(_section(heading, _table(rows, name_width)))
    options = [*program.options, ("-h, --help", "Print this. After a command: what it does.")]
    return _join_blocks(*blocks, _section("Options", _table(options)))


def _summaries(parent: CommandHelp, verbs: Iterable[str]) -> list[Row]:
    return [(verb, parent.commands[verb].summary) for verb in verbs]


def _opening(command: CommandHelp) -> list[Block]:
    usage = f"{typer.style('Usage:', bold=True)} {command.usage}"
    return [[usage], _wrap(command.summary), _wrap(command.details)]


def _section(title: str, lines: list[str]) -> Block:
    """Return the lines under their title, or nothing if there are none."""
    if not lines:
        return []
    return [typer.style(f"{title}:", bold=True), *lines]


def _table(rows: Sequence[Row], name_width: int = 0) -> list[str]:
    """Return the rows with their meanings lined up. A name that is too wide gets a line of its own."""
    if not name_width:
        widths = [len(name) for name, _ in rows if len(name) <= _WIDEST_NAME]
        name_width = max(widths, default=_WIDEST_NAME)
    lines = []
    for name, meaning in rows:
        label = f"  {name}"
        first_line, *other_lines = _wrap(meaning, indent=name_width + 4) or [""]
        if len(name) <= name_width:
            lines.append(label + first_line[len(label) :])
        else:
            lines += [label, first_line]
        lines += other_lines
    return lines


def _wrap(text: str, indent: int = 0) -> list[str]:
    columns = min(shutil.get_terminal_size().columns, _WIDEST_LINE)
    width = max(columns - 1 - indent, 20)
    lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
    return [" " * indent + line for line in lines]


def _join_blocks(*blocks: Block) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block)
