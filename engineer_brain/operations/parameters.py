"""How a verb declares its arguments, once, for the command line and for an assistant's tool.

An operation marks each parameter that the user may give with an `Argument` or an `Option`:

    def why(run: Run, topic: Annotated[str, Argument("TOPIC", help="A skill or a path.")]) -> Explanation: ...

The type and the default are the parameter's own. A `Literal` gives choices, a `bool` a switch, and a `list[str]` an
option that can be repeated. A plain `sync` reads these declarations, so this module imports neither typer nor pydantic.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from engineer_brain.core.text.escaping import Style


# Without `__eq__` and `__repr__`, which nothing uses and every start would have to generate.
@dataclass(kw_only=True, eq=False, repr=False)
class Marker:
    """What an `Argument` and an `Option` have in common."""

    help: str
    min: int | None = None
    max: int | None = None
    default: object = None
    """The default for users and assistants, if it is not the function's own."""
    suggest: Iterable[str] | Callable[[str], Iterable[str]] | None = None
    """Values for Tab and the help, or a function from what is typed so far to them. The operation checks the value."""
    stdin_bytes: int | None = None
    """On the command line, the value `-` stands for stdin, of which at most so many bytes are read."""
    tool_help: str | None = None
    """The words for an assistant, if they differ from `help`."""
    tool_rules: Mapping[str, object] | None = None
    """Checks that only the tool makes, as keywords of pydantic's `Field`."""


@dataclass(eq=False, repr=False)
class Argument(Marker):
    """Marks a parameter that is given by position."""

    metavar: str
    join_words: bool = False
    """All the remaining words are joined into one text, so that it needs no quotes."""
    free_text: bool = False
    """As `join_words`, and a word that starts with a dash is text too, unless it is exactly an option."""
    parse: Callable[[str], object] | None = None
    """Converts the typed word, in place of the type and the bounds. It raises `ValueError` with what to give."""
    hidden: bool = False


@dataclass(eq=False, repr=False)
class Option(Marker):
    """Marks a parameter that is given after a flag."""

    flag: str
    alias: str | None = None
    metavar: str | None = None
    shared: bool = False
    """It means the same wherever it is taken. The help lists such options apart, and the reference once."""


class Parameter(NamedTuple):
    """One declared argument or option."""

    name: str
    type: Any
    default: Any
    """`REQUIRED` if there is none."""
    marker: Argument | Option

    @property
    def tool_name(self) -> str:
        """The name that an assistant knows it by: `--dry-run` is `dry_run`."""
        if isinstance(self.marker, Option):
            return self.marker.flag.removeprefix("--").replace("-", "_")
        return self.name


REQUIRED = inspect.Parameter.empty


def declared_parameters(function: Callable[..., object]) -> list[Parameter]:
    """Return the parameters of `function` that carry a marker. The others are for callers in Python."""
    declared = []
    for parameter in inspect.signature(function).parameters.values():
        if get_origin(parameter.annotation) is not Annotated:
            continue
        value_type, marker = get_args(parameter.annotation)
        default = parameter.default if marker.default is None else marker.default
        declared.append(Parameter(parameter.name, value_type, default, marker))
    return declared


# For the signature of an operation that writes: `dry_run: DryRun = False`.
DryRun = Annotated[bool, Option("--dry-run", shared=True, help="Show what would change, and write nothing.")]

# For the renderer of a report that is pasted into a chat: `format: PasteFormat = "markdown"`.
PasteFormat = Annotated[
    Literal[Style, "json"],
    Option(
        "--format",
        "-f",
        help="Where it will be pasted.",
        tool_help="Where `text` will be pasted. With json there is none.",
    ),
]

# For the `shared` of a verb's entry. These describe the `Run`, so no operation takes them itself.
_WORKSPACE_HELP = "The folder that holds your repositories."
WORKSPACE_ARGUMENT = Parameter("workspace_argument", Path | None, None, Argument("WORKSPACE", help=_WORKSPACE_HELP))
WORKSPACE = Parameter(
    "workspace", Path | None, None, Option("--workspace", "-w", metavar="FOLDER", shared=True, help=_WORKSPACE_HELP)
)
AUTHOR = Parameter(
    "author",
    list[str] | None,
    None,
    Option(
        "--author",
        metavar="WHO",
        shared=True,
        help="Your address or whole name, if not git's. Repeatable.",
        tool_help="Addresses or whole names, in place of the user's own. Seldom needed.",
    ),
)
AS_OF = Parameter(
    "as_of",
    str | None,
    None,
    Option(
        "--as-of",
        metavar="DATE",
        shared=True,
        help="Run as at a time, or a day's end: 2026-03-11, friday.",
        tool_help="Run as at the end of this date (2026-03-11), not now.",
    ),
)
OFFLINE = Parameter(
    "offline",
    bool,
    False,
    Option("--offline", shared=True, help="Ask no service, and use each one's last good answer."),
)

# Likewise for `shared`. These say how a result is printed.
JSON = Parameter("as_json", bool, False, Option("--json", shared=True, help="Print JSON."))
STRICT = Parameter("strict", bool, False, Option("--strict", shared=True, help="Exit 1 if there are warnings."))
QUIET = Parameter("quiet", bool, False, Option("--quiet", "-q", shared=True, help="Print no progress and no warnings."))
