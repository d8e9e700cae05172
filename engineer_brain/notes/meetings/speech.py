"""Reads `Name: speech`, which cues and text exports share."""

import re
from collections import Counter
from dataclasses import replace

from engineer_brain.notes.meetings.labels import is_written_as_name, may_be_name
from engineer_brain.notes.meetings.transcript import Passage

_PREFIX = re.compile(r"(?:>> ?|- )?([^:：]{1,100}?) ?(?::(?: |$)|：)")


def prefix_of(line: str) -> str:
    """Return what stands before a line's colon, if that may be a name."""
    found = _PREFIX.match(line)
    return found[1] if found and may_be_name(found[1]) else ""


def with_speakers(lines: list[Passage]) -> list[Passage]:
    """Return the lines with each `Name:` moved from the text to the speaker, who speaks until the next is named.

    "So the plan is:" names nobody. A name without capitals counts if it comes twice, or if every line has a name.
    """
    prefixes = [prefix_of(line.text) for line in lines]
    counts = Counter(prefixes)
    names = {name for name in counts if name and (counts[name] > 1 or not counts[""] or is_written_as_name(name))}
    speaker = ""
    spoken = []
    for line, prefix in zip(lines, prefixes, strict=True):
        text = line.text
        if prefix in names:
            speaker = prefix
            text = _PREFIX.sub("", text, count=1)
        spoken.append(replace(line, speaker=speaker, text=text))
    return spoken
