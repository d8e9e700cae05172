"""One call of a verb from the command line, and how it is run and printed. Nothing here needs typer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from engineer_brain.cli.framework.output import Output
from engineer_brain.cli.framework.streams import on_terminal, read_stdin
from engineer_brain.cli.framework.waiting import mention_job_troubles, mention_waiting
from engineer_brain.core.errors import InputError
from engineer_brain.core.warnings import collect_warnings
from engineer_brain.core.workspace import find_workspace
from engineer_brain.operations.parameters import WORKSPACE, Option, Parameter
from engineer_brain.operations.run import Run, begin
from engineer_brain.operations.verbs import Values, Verb, VerbContext


@dataclass(eq=False, repr=False)
class Call:
    """A verb with the values that it was given. A hand-written command gets this as its first argument."""

    verb: Verb
    values: Values
    subcommand: str | None = None
    """The word that follows, if this is the `review` of `review approve`."""

    @cached_property
    def run(self) -> Run:
        """The run that the shared options describe. This reads the settings."""
        values = self.values
        offline = values.get("offline", False)
        return begin(self.workspace, authors=values.get("author"), as_of=values.get("as_of"), offline=offline)

    @property
    def output(self) -> Output:
        values = self.values
        return Output(values.get("as_json", False), values.get("strict", False), values.get("quiet", False))

    @property
    def workspace(self) -> Path | None:
        """The argument WORKSPACE, or else `--workspace`. Both may be given only if they name the same folder."""
        argument: Path | None = self.values.get("workspace_argument")
        option: Path | None = self.values.get("workspace")
        if argument and option and find_workspace(argument) != find_workspace(option):
            raise InputError(f"Two workspaces were given: {argument} and {option}.", "Give one.")
        return argument or option

    def execute(self, command: Callable[..., None], /, **arguments: object) -> None:
        """Run a command for this call. What it prints carries the warnings that were collected on the way."""
        with collect_warnings():
            command(self, **arguments)

    def with_values(self, **changes: object) -> "Call":
        return replace(self, values={**self.values, **changes})

    def result(self, context: VerbContext) -> Any:
        """Run the verb's operation, after reading stdin for a `-` that stands for it."""
        values = dict(self.values)
        for parameter in self.verb.parameters:
            if parameter.marker.stdin_bytes and values.get(parameter.name) == "-":
                values[parameter.name] = read_stdin(parameter.marker.stdin_bytes)
        return self.verb.call(context, values)

    def present(self, context: VerbContext, result: Any) -> None:
        """Print a result with the verb's template or renderer, or as JSON."""
        self.output.present(result, lambda: self.verb.render(context, result, self.values))


def run_and_print(call: Call) -> None:
    """Run a verb of `engineer-brain` and print its result. This is the command of each verb that has no other."""
    result = _result_with_progress(call)
    may_write = call.verb.settles_aliases and not call.values.get("dry_run")
    if may_write and any(notice.address for notice in result.warnings):
        from engineer_brain.cli.framework.aliases import follow_up_on_aliases

        may_ask = on_terminal() and not call.output.as_json and not call.output.quiet
        if follow_up_on_aliases(call.run, result.warnings, may_ask=may_ask):
            call = call.with_values()  # its run reads the settings anew
            result = _result_with_progress(call)
    call.present(call.run, result)
    if call.verb.mentions_waiting:
        is_dry_run = bool(call.values.get("dry_run"))
        mention_waiting(call.run.workspace, call.run.as_of.date(), call.output, read_only=is_dry_run)
        mention_job_troubles(call.run.workspace, call.output)


def _result_with_progress(call: Call) -> Any:
    if not call.verb.shows_progress:
        return call.result(call.run)
    with call.output.progress(call.run) as run:
        return call.result(run)


def parse_quickly(verb: Verb, words: list[str]) -> Call | None:
    """Return the call that `words` make, if they are only long options with plainly right values.

    It spares the everyday `sync` typer, which takes longer to load than fifty repositories take to read. Help, mistakes
    and all else give None and are left to typer, which has the last word on flags.
    """
    options = {each.marker.flag: each for each in verb.parameters if isinstance(each.marker, Option)}
    values: dict[str, Any] = {}
    remaining = iter(words)
    for flag in remaining:
        if flag not in options:
            return None
        option = options[flag]
        if option.type is bool:
            values[option.name] = True
            continue
        value = next(remaining, "")
        if not value or not _takes_as_typed(option, value):
            return None
        if option.type == list[str] | None:
            values.setdefault(option.name, []).append(value)
        else:
            values[option.name] = value
    return Call(verb, values)


def _takes_as_typed(option: Parameter, value: str) -> bool:
    """Return whether `value` is right for `option`, and needs no conversion."""
    if get_origin(option.type) is Literal:
        return value in get_args(option.type)
    return option is WORKSPACE or option.type in (str | None, list[str] | None)
