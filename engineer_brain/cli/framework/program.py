"""Makes a command line from a table of verbs, for both `engineer-brain` and `team-brain`."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Literal

import typer
from typer.core import TyperGroup

from engineer_brain.cli.framework.binding import Command, typer_callback
from engineer_brain.cli.framework.groups import FreeTextCommand, VerbCommand, VerbGroup, options_by_flag, suggest_flag
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import closest_choice
from engineer_brain.core.version import __version__
from engineer_brain.operations.parameters import Argument
from engineer_brain.operations.verbs import Verb

Shell = Literal["bash", "zsh", "fish", "powershell"]


@dataclass(frozen=True)
class Program:
    """A command line: its verbs, and what runs each."""

    name: str
    about: str
    groups: Mapping[str, Sequence[Verb]]
    """A heading of the help -> its entries in the table of verbs."""
    default_command: Command
    """Runs each verb that has no hand-written command."""
    commands_package: str
    hand_written: Mapping[str, str]
    """A verb's name -> the `module:function` in `commands_package` that runs it."""
    first: Sequence[str]
    """The verbs that a newcomer sees first."""
    redirects: Mapping[str, str]
    """A word that people try, and that is no verb -> the command that they are pointed to."""
    only_named: Sequence[str] = ()
    """The verbs that few people need in their first weeks. The help lists them without their summaries."""

    @property
    def verbs(self) -> dict[str, str]:
        """Each verb that follows the program's name -> its heading."""
        verbs: dict[str, str] = {}
        for heading, names in self.headings.items():
            verbs |= dict.fromkeys(names, heading)
        return verbs

    @property
    def headings(self) -> dict[str, list[str]]:
        """A heading of the help -> the verbs that it lists. Those such as `notes show` are left to `notes`."""
        headings = {}
        for heading, verbs in self.groups.items():
            headings[heading] = [verb.name for verb in verbs if " " not in verb.name]
        return headings

    def run(self, words: list[str]) -> None:
        """Run the verb that `words` name. typer's own main loop would box errors, and fail on a closed pipe."""
        if os.environ.get(self._completion_variable):
            self._complete()
        if words[:1] == ["help"]:
            words = [*words[1:], "--help"]
        if words and words[0] not in self.verbs and not words[0].startswith("-"):
            raise InputError(f"No such command '{one_line(words[0])}'.", self._suggest_command(words[0]))
        root = typer.main.get_command(self._build_for(words))
        try:
            with root.make_context(self.name, words) as context:
                root.invoke(context)
        except typer.TyperException as error:
            raise self._as_input_error(error) from error
        except typer.Exit as stop:
            sys.exit(stop.exit_code)
        except typer.Abort as stop:
            raise KeyboardInterrupt from stop

    def build(self, only: str | None = None) -> typer.Typer:
        """Return the whole command line, or only one verb and those below it. This imports their operations."""
        return self._build(only, is_runnable=lambda verb: True)

    def _build_for(self, words: list[str], *, with_completion: bool = False) -> typer.Typer:
        """Return as much of the command line as `words` can reach. The other verbs' operations are not imported."""
        names = [word for word in words if not word.startswith("-")]
        named = names[0] if names else None

        def is_runnable(verb: Verb) -> bool:
            first_word, *other_words = verb.name.split()
            return first_word == named and set(other_words) <= set(names)

        only = named if words and words[0] in self.verbs else None  # else the program's help may have to list them all
        return self._build(only, is_runnable, with_completion=with_completion)

    def _build(
        self, only: str | None, is_runnable: Callable[[Verb], bool], *, with_completion: bool = False
    ) -> typer.Typer:
        """Return the command line. A verb that is not runnable has only its name and help, so that it can be listed."""
        app = typer.Typer(
            name=self.name,
            help=self.about,
            cls=VerbGroup,
            callback=_program_options,
            add_completion=with_completion,
            context_settings={"help_option_names": ["-h", "--help"], "obj": self},
        )
        verbs = [verb for verb in self._entries() if only in (None, verb.name.split()[0])]
        parent_names = {verb.name.split()[0] for verb in verbs if " " in verb.name}
        parents = {"": app}
        for verb in verbs:
            parent_name, _, word = verb.name.rpartition(" ")
            if verb.name in parent_names:
                parents[verb.name] = self._group(verb, is_runnable(verb))
                app.add_typer(parents[verb.name], name=word)
            elif is_runnable(verb):
                parents[parent_name].command(word, help=verb.help, cls=_command_class(verb))(self._callback(verb))
            else:
                parents[parent_name].command(word, help=verb.help)(lambda: None)
        return app

    def _entries(self) -> Iterator[Verb]:
        for verbs in self.groups.values():
            yield from verbs

    def _group(self, verb: Verb, runnable: bool) -> typer.Typer:
        """Return the group for a verb that has others below it. With a hand-written command, it also runs alone."""
        group = typer.Typer(cls=VerbGroup, help=verb.help)
        if runnable and verb.name in self.hand_written:
            group.callback(invoke_without_command=True)(self._callback(verb))
        return group

    def _callback(self, verb: Verb) -> Callable[..., None]:
        if verb.name not in self.hand_written:
            return typer_callback(verb, self.default_command)
        module_name, function_name = self.hand_written[verb.name].split(":")
        module = import_module(f"{self.commands_package}.{module_name}")
        return typer_callback(verb, getattr(module, function_name))

    def _suggest_command(self, typed: str) -> str:
        commands = {verb: f"{self.name} {verb}" for verb in self.verbs}
        commands.update(self.redirects)
        nearest = closest_choice(typed, commands)
        suggestion = f"Did you mean `{commands[nearest]}`? " if nearest else ""
        return f"{suggestion}`{self.name} --help` lists the commands."

    def _as_input_error(self, error: typer.TyperException) -> InputError:
        """Return a mistake in the call as our own error. typer exports no classes for these, so they go by fields."""
        context: typer.Context | None = getattr(error, "ctx", None)
        unknown_flag = error.option_name if hasattr(error, "possibilities") else None  # type: ignore[attr-defined]
        message = error.format_message()
        fix = f"See `{context.command_path if context else self.name} --help`."
        if context and unknown_flag is not None:
            message = error.message  # without typer's own guesses
            suggestion = suggest_flag(unknown_flag, options_by_flag(context))
            if not suggestion and isinstance(context.command, TyperGroup):
                suggestion = "Options go after the command. "
            fix = suggestion + fix
        message = one_line(message).replace("Value error, ", "")
        if not message.endswith((".", "?")):
            message += "."
        return InputError(message, fix)

    @property
    def _completion_variable(self) -> str:
        return f"_{self.name}_COMPLETE".replace("-", "_").upper()

    def _complete(self) -> None:
        """Answer a Tab, and exit. The shell's script gives the line so far in one of two variables."""
        line = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")
        root = typer.main.get_command(self._build_for(line.split()[1:], with_completion=True))
        assert isinstance(root, TyperGroup)
        # We offer neither of typer's own options: its installer rewrites shell files and PowerShell's execution policy.
        root.params = [each for each in root.params if each.name not in ("install_completion", "show_completion")]
        for command in root.commands.values():
            command.short_help = (command.help or "").partition("\n")[0]
        root.main([], self.name, self._completion_variable)


def _command_class(verb: Verb) -> type[VerbCommand]:
    for parameter in verb.parameters:
        if isinstance(parameter.marker, Argument) and parameter.marker.free_text:
            return FreeTextCommand
    return VerbCommand


def _print_version(context: typer.Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        print(f"{context.obj.name} {__version__}")
        raise typer.Exit


def _print_completion_script(context: typer.Context, option: typer.CallbackParam, shell: Shell | None) -> None:
    if shell:
        from typer.completion import show_callback

        show_callback(context, option, shell)


def _program_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    completion: Annotated[
        Shell | None,
        typer.Option(metavar="SHELL", callback=_print_completion_script, help="Print the script for Tab completion."),
    ] = None,
) -> None:
    """Declare the options that stand before any verb. They act as they are parsed."""
