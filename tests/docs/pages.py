"""Finds the commands that the manual shows."""

import re
import shlex
from itertools import groupby

from markdown_it import MarkdownIt

from engineer_brain.cli import app
from engineer_brain.cli.team import app as team_app
from tests.sandbox import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted((PROJECT / "docs").glob("*.md"))]
PROGRAMS = {program.name: program for program in (app.PROGRAM, team_app.PROGRAM)}

_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")


def in_shell_blocks(page):
    """Each call as a list of words, without the variables before it and the redirections after it."""
    for fence in (token for token in MarkdownIt().parse(page) if token.type == "fence"):
        for line in fence.content.replace("\\\n", " ").splitlines():
            if line.startswith("$ ") or fence.info in ("sh", "bash", "shell"):
                for command in (*_SUBSTITUTION.findall(line), line.removeprefix("$ ")):
                    yield from _calls(command)


def in_code_spans(page):
    """Those in sentences and tables, which may be partial or hold placeholders."""
    spans = (child for token in MarkdownIt().enable("table").parse(page) for child in token.children or ())
    calls = (span.content.split() for span in spans if span.type == "code_inline")
    return [words for words in calls if len(words) > 1 and words[0] in PROGRAMS]


def _calls(line):
    if not any(name in line for name in PROGRAMS):
        return
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    for _, run in groupby(words, lambda word: word in ("|", "&", "&&", "||", ";", "<", ">", ">>")):
        call = list(run)
        while call and re.match(r"[A-Z_]+=", call[0]):
            del call[0]
        if call and call[0] in PROGRAMS:
            yield call
