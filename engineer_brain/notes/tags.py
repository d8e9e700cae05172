"""A note's tags: those of its front matter, and each `#tag` in its text."""

import re

from engineer_brain.core.text.markdown import fenced_lines
from engineer_brain.notes.links import name_key
from engineer_brain.notes.note import Note

TAG = re.compile(r"(?<!\S)#(?!\d++(?![\w/-]))(\w[\w/-]*+)")
"""A tag follows a space and is not all digits, so neither `page#part` nor `#77` is one."""
_CODE_SPAN = re.compile(r"`[^`]*+`")


def has_tag(note: Note, tag: str) -> bool:
    """Return whether the note has `tag`, or one nested in it, as `work/billing` is in `work`."""
    wanted = name_key(tag.lstrip("#"))
    return any(f"{name_key(found)}/".startswith(f"{wanted}/") for found in (*note.tags, *_tags_in(note.body)))


def _tags_in(body: str) -> list[str]:
    if not TAG.search(body):
        return []
    code = set(fenced_lines(body))
    tags = []
    for index, line in enumerate(body.split("\n")):
        if index not in code:
            tags += TAG.findall(_CODE_SPAN.sub("`", line))
    return tags
