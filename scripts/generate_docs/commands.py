"""The reference of a command line, from the same words as its `--help`. What commands have in common is said once."""

from collections import Counter
from collections.abc import Iterable

from typer.main import get_command

from engineer_brain.cli.framework.manual import CommandHelp, Row, describe
from engineer_brain.cli.framework.program import Program

from .markup import codes, definitions, prose

SHARED_FROM = 3
"""An argument or option that this many commands describe alike is listed with the shared ones."""

USUAL_SHARE = 2 / 3
"""An option that more than this share of the commands take is listed once, with the commands that lack it."""


def blocks(program: Program) -> dict[str, str]:
    """Return the generated parts of the program's reference page, by the names of their markers."""
    groups = _commands_by_group(program)
    runnable = []
    for commands in groups.values():
        runnable += [command for command in commands if _rows(command)]
    shared = _shared_rows(runnable)
    usual = [row for row in shared if _share_taking(row, runnable) > USUAL_SHARE]

    sections = []
    for heading, commands in groups.items():
        sections.append(f"## {heading}\n")
        sections += [_section(command, shared, usual) for command in commands]
    return {
        "index": "".join(f"- {heading}: {_links(verbs)}\n" for heading, verbs in program.headings.items()),
        "usual": definitions(_with_exceptions(row, runnable) for row in usual),
        "shared": definitions(row for row in shared if row not in usual),
        "commands": "\n".join(sections),
    }


def _commands_by_group(program: Program) -> dict[str, list[CommandHelp]]:
    """Return the help of every command, each followed by those below it, under the headings of `--help`."""
    root = describe(get_command(program.build()), program.name)
    groups: dict[str, list[CommandHelp]] = {}
    for heading, verbs in program.headings.items():
        groups[heading] = []
        for verb in verbs:
            command = root.commands[verb]
            groups[heading] += [command, *command.commands.values()]
    return groups


def _links(verbs: Iterable[str]) -> str:
    return ", ".join(f"[`{verb}`](#{verb})" for verb in verbs)


def _rows(command: CommandHelp) -> list[Row]:
    return [*command.arguments, *command.options, *command.shared]


def _shared_rows(commands: list[CommandHelp]) -> list[Row]:
    """Return the arguments and options that commands share. A name with several meanings gets its commonest."""
    counts: Counter[Row] = Counter()
    for command in commands:
        counts.update(_rows(command))
    shared: dict[str, str] = {}
    for (typed, meaning), count in counts.most_common():
        if count >= SHARED_FROM:
            shared.setdefault(typed, meaning)
    return list(shared.items())


def _lacking(row: Row, commands: list[CommandHelp]) -> list[str]:
    """Return the names of the commands that do not take the option, in any meaning."""
    typed, _ = row
    return [_name(command) for command in commands if typed not in dict(_rows(command))]


def _share_taking(row: Row, commands: list[CommandHelp]) -> float:
    return 1 - len(_lacking(row, commands)) / len(commands)


def _with_exceptions(row: Row, commands: list[CommandHelp]) -> Row:
    """Return the row, with a sentence that names the commands that lack it."""
    typed, meaning = row
    if lacking := _lacking(row, commands):
        meaning += f" Not for {codes(lacking)}."
    return typed, meaning


def _name(command: CommandHelp) -> str:
    """Return the `notes show` of `engineer-brain notes show`."""
    return command.name.partition(" ")[2]


def _section(command: CommandHelp, shared: list[Row], usual: list[Row]) -> str:
    """Return one command's section: its summary, usage, arguments, options and examples."""
    name = _name(command)
    level = "####" if " " in name else "###"
    parts = [f"{level} `{name}`\n", prose(f"{command.summary} {command.details}".strip()) + "\n"]
    if command.arguments:
        usage = command.usage.partition(" ")[2].removesuffix(" [OPTIONS]")
        parts.append(f"Usage: `{usage}`\n")
    own = [row for row in _rows(command) if row not in shared]
    if own:
        parts.append(definitions(own))
    named = [row for row in (*command.options, *command.shared) if row in shared and row not in usual]
    if named:
        parts.append(f"Also takes {codes(_long_flags(named))}.\n")
    if command.examples:
        parts.append("\n".join(["```sh", *command.examples, "```\n"]))
    return "\n".join(parts)


def _long_flags(options: Iterable[Row]) -> list[str]:
    """Return each option's long flag: the `--workspace` of `-w, --workspace FOLDER`."""
    return [typed[typed.index("--") :].split()[0] for typed, _ in options]
