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

_BREAKS = (  # each with the shortest passage that it is worth
    (re.compile(r"\n(?=#{1,6} )"), LONGEST // 5),
    (re.compile(r"\n\n"), LONGEST // 2),
    (re.compile(r"\n|[.!?]\s|[。！？]"), LONGEST // 2),
    (re.compile(r"\s"), LONGEST // 2),
)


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
        end = min(end, len(text) - LONGEST // 4)  # a last passage of a few words would say little but the title
        ends = ([found.end() for found in kind.finditer(text, start + least, end)] for kind, least in _BREAKS)
        end = next((found[-1] for found in ends if found), end)
        yield start, end
        start = end
