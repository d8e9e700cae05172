"""What `propose` and `review` share: taking a proposal's text, and showing it on a terminal."""

import os
import re
import sys

import typer

from engineer_brain.cli.output import Document, present
from engineer_brain.core.errors import InputError
from engineer_brain.core.files import readable
from engineer_brain.core.text import is_unseen
from engineer_brain.operations.run import Run

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def given_text(text: str) -> str:
    if text != "-":
        return text
    if len(data := sys.stdin.buffer.read(10**6 + 1)) > 10**6:
        raise InputError("The text is over 1 MB.", "Shorten it.")
    return readable(data)


def present_proposal(
    run: Run, template: str, result: Document, as_json: bool, quiet: bool, *, strict: bool = False
) -> None:
    def text() -> str:
        shown = _visible(run.templates.render(f"review/{template}.txt.j2", it=result))
        if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.name == "nt":
            return shown
        return re.sub(r"(?m)^[-+@].*", lambda line: typer.style(line[0], fg=_COLOURS[line[0][0]]), shown)

    present(result, text, as_json=as_json, quiet=quiet, strict=strict)


def _visible(text: str) -> str:
    """What a terminal would obey or hide is spelled out, so that the user approves only what they saw."""
    return "".join(ascii(char)[1:-1] if is_unseen(char) else char for char in text)
