"""Cuts a text into pieces that the embedding model reads whole."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST = 1000
"""Characters: about the 256 tokens that the model was made for."""
MOST = 100
"""Of one text. What follows them is found by keywords only."""
KEY_BYTES = 16

_HEADING = re.compile(r"\n(?=#{1,6} )")
_BREAKS = (re.compile(r"\n\n"), re.compile(r"\n|[.!?]\s|[。！？]"), re.compile(r"\s"))


class Passage(NamedTuple):
    start: int
    text: str
    """With the title before it."""


def passages(title: str, text: str) -> list[Passage]:
    """At least one. Each ends at the last heading, paragraph or sentence that fits, so an edit moves few of them."""
    return [
        Passage(start, " ".join(f"{title[:200]} {text[start:end]}".split())) for start, end in _spans(text.rstrip())
    ]


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=KEY_BYTES).digest()


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = len(text) - len(text.lstrip())
    for _ in range(MOST):
        end = start + LONGEST
        if end >= len(text):
            yield start, len(text)
            return
        headings = [found.end() for found in _HEADING.finditer(text, start + LONGEST // 5, end)]
        end = min(end, len(text) - LONGEST // 4)  # a last passage of a few words would say little but the title
        ends = ([found.end() for found in kind.finditer(text, start + LONGEST // 2, end)] for kind in _BREAKS)
        end = next((found[-1] for found in (headings, *ends) if found), end)
        yield start, end
        start = end
