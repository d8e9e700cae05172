"""Our kinds of typer's group and command: with our own help, and one that takes free text."""

import sys
from collections.abc import Iterable
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from engineer_brain.cli.framework.help import command_help, program_help
from engineer_brain.cli.framework.manual import describe
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import closest_choice


class VerbGroup(TyperGroup):
    """The program itself, or a verb such as `notes` that has verbs below it."""

    def get_help(self, ctx: Any) -> str:
        if ctx.parent:
            return command_help(describe(self, ctx.command_path))
        program = ctx.obj
        return program_help(describe(self, program.name), program.first, program.headings, program.only_named)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse as usual, but print the help and exit 2 if a verb must follow and nothing does."""
        if not (args or self.invoke_without_command or ctx.resilient_parsing):
            typer.echo(self.get_help(ctx))
            raise typer.Exit(InputError.exit_code)
        return super().parse_args(ctx, args)


class VerbCommand(TyperCommand):
    """A verb that has none below it."""

    def get_help(self, ctx: Any) -> str:
        return command_help(describe(self, ctx.command_path))


class FreeTextCommand(VerbCommand):
    """A verb whose argument is each word that is not exactly one of its options: `-webpack` is no `-w ebpack`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = options_by_flag(ctx)
        option_words: list[str] = []
        text_words: list[str] = []
        remaining = iter(args)
        for word in remaining:
            flag = word.partition("=")[0] if word.startswith("--") else word
            if word == "--":
                text_words += remaining
            elif flag not in options:
                text_words.append(word)
                if flag.startswith("--") and " " not in word:
                    _warn_if_misspelt(flag, options)
            elif flag != word or options[flag].is_flag:  # `--limit=3`, or a switch
                option_words.append(word)
            else:
                value = next(remaining, None)
                if value is None:
                    return super().parse_args(ctx, [word])  # which says that it lacks its value
                option_words += [word, value]
        if text_words:
            return super().parse_args(ctx, [*option_words, "--", " ".join(text_words)])
        return super().parse_args(ctx, option_words)


def options_by_flag(context: typer.Context) -> dict[str, Any]:
    """Return the options of the command that is being parsed, under each of their flags."""
    options = {}
    for parameter in context.command.get_params(context):
        for flag in parameter.opts:
            if flag.startswith("-"):
                options[flag] = parameter
    return options


def suggest_flag(typed: str, flags: Iterable[str]) -> str:
    """Return "Did you mean ...? " with the nearest long option, or "" if none is near."""
    names = [flag[2:] for flag in flags if flag.startswith("--")]  # their dashes would make any two look alike
    nearest = closest_choice(typed.lstrip("-"), names)
    return f"Did you mean '--{nearest}'? " if nearest else ""


def _warn_if_misspelt(typed: str, flags: Iterable[str]) -> None:
    suggestion = suggest_flag(typed, flags).strip()
    if suggestion:
        print(f"warning: {one_line(typed)} is no option, so it is part of the query. {suggestion}", file=sys.stderr)
