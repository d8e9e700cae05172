"""The table of verbs, from which both the command lines and the MCP servers are made.

The modules here list the groups of `engineer-brain --help`, and `team.py` lists the verbs of `team-brain`. None of them
imports an operation, so that a verb loads only its own.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Literal, NamedTuple, Protocol

from engineer_brain.core.templates import Templates
from engineer_brain.core.workspace import Workspace
from engineer_brain.operations.parameters import Parameter, declared_parameters

Values = Mapping[str, Any]
"""A call's arguments, by the names of the parameters."""


class VerbContext(Protocol):
    """The first argument of an operation: a `Run` or, for `team-brain`, a `Session`."""

    @property
    def templates(self) -> Templates: ...


class TrimRule(NamedTuple):
    """A part of a tool's reply that may lose items from its end, or lines if it is text, down to `keep`."""

    path: str
    keep: int = 0


class AsTool(NamedTuple):
    """Offers a verb to assistants, as an MCP tool."""

    effect: Literal["reads", "adds", "writes"]
    """A tool that only `adds` never replaces or removes anything; one that `writes` may."""
    description: str
    arguments: Sequence[str] = ()
    """The verb's arguments and options that an assistant may give. `--as-of` is written `as_of`."""
    with_text: bool = False
    """The reply has what the command prints under `text`, beside the keys of `--json`."""
    trim: Sequence[TrimRule] = ()
    """What to cut from a reply that is over its budget, the least useful first."""


class NoTool(NamedTuple):
    """Keeps a verb from assistants."""

    reason: str


@dataclass(eq=False, repr=False)
class Verb:
    """One entry of the table."""

    name: str
    """As it is typed. `notes show` is listed under the entry `notes`, and its tool is `notes_show`."""
    help: str
    """The first line is the summary, and a line that starts with `$ ` is an example."""
    tool: AsTool | NoTool
    operation: str = ""
    """`module:function`, below `operations/`. Left out if a hand-written command does all the work."""
    template: str = ""
    """Words the operation's result, which it knows as `it`."""
    renderer: str = ""
    """In place of a template, the `module:function` that returns the text, or None to have JSON printed.

    It gets the `Run`, the result, and any arguments of the verb that it names. It may declare more, such as `--format`.
    """
    shared: Sequence[Parameter] = ()
    """The options that it takes beside its operation's, from `operations/parameters.py`."""
    shows_progress: bool = False
    settles_aliases: bool = False
    """On the command line, it keeps an address that it has adopted, and asks about one that looks like the user's."""
    mentions_waiting: bool = False
    """On the command line, it ends by saying how many drafts and proposals wait."""

    @cached_property
    def parameters(self) -> list[Parameter]:
        """All its arguments and options, in the order of the help. This imports the operation."""
        for_renderer = declared_parameters(_load(self.renderer)) if self.renderer else []
        return [*for_renderer, *self._operation_parameters, *self.shared]

    def call(self, context: Any, values: Values) -> Any:
        """Run the operation and return its result. An argument that `values` lacks takes its default."""
        operation = _load(self.operation)
        first_parameter, *_ = inspect.signature(operation).parameters.values()
        if first_parameter.annotation is Workspace:  # it needs neither the settings nor the clock
            context = context.workspace
        arguments = {each.name: values.get(each.name, each.default) for each in self._operation_parameters}
        return operation(context, **arguments)

    def render(self, context: VerbContext, result: object, values: Values) -> str | None:
        """Return the result as text, or None if `values` asks for JSON alone."""
        if self.template:
            return context.templates.render(self.template, it=result)
        renderer = _load(self.renderer)
        names = list(inspect.signature(renderer).parameters)[2:]
        arguments = {each.name: values.get(each.name, each.default) for each in self.parameters if each.name in names}
        text: str | None = renderer(context, result, **arguments)
        return text

    @cached_property
    def _operation_parameters(self) -> list[Parameter]:
        return declared_parameters(_load(self.operation)) if self.operation else []


def personal_verbs() -> dict[str, list[Verb]]:
    """Return the verbs of `engineer-brain`, under the headings of its help."""
    from engineer_brain.operations.verbs import (
        ask,
        assistants,
        colleagues,
        hosted,
        meetings,
        memory,
        notes,
        notion,
        profile,
        recall,
        review,
        services,
        work,
    )

    return {
        "Your work": work.VERBS + colleagues.VERBS,
        "Notes": memory.VERBS + recall.VERBS + ask.VERBS + notes.VERBS + meetings.VERBS + review.VERBS,
        "Services": services.VERBS + notion.VERBS + hosted.VERBS,
        "Assistants": assistants.VERBS,
        "Profile and set-up": profile.VERBS,
    }


def _load(place: str) -> Callable[..., Any]:
    module_name, function_name = place.split(":")
    function: Callable[..., Any] = getattr(import_module(f"engineer_brain.operations.{module_name}"), function_name)
    return function
