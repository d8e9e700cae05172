"""The places within a note that a link can name after its `#`."""

import re

from engineer_brain.core.text.folding import fold
from engineer_brain.notes.summary import without_markup

_HEADING = re.compile(r"^[ \t>*-]*+#{1,6}[ \t]++(.+)|^(.++)\n(?:=++|-++)[ \t]*+$", re.MULTILINE)
_BLOCK_ID = re.compile(r"(\^[\w-]++)[ \t|]*+$", re.MULTILINE)
_HTML_ID = re.compile(r"""(?:\b(?:id|name)=["']|\{#)([\w.:-]++)""")
_BROWSERS_OWN = re.compile(r"top|L\d+(?:-L\d+)?")
_REPEAT_COUNT = re.compile(r"-\d{1,3}$")


def read_anchors(body: str) -> set[str]:
    """Return the keys of a note's headings, block ids and HTML ids."""
    names = _BLOCK_ID.findall(body) + _HTML_ID.findall(body)
    for marked, underlined in _HEADING.findall(body):
        heading = _BLOCK_ID.sub("", marked or underlined)
        names += [heading, without_markup(heading)]
    return set(map(anchor_key, names))


def has_anchor(anchors: set[str], written: str) -> bool:
    """Return whether `Heading`, `Heading#Subheading`, `^block` or GitHub's `a-heading-1` is among `anchors`."""
    spellings = {anchor_key(written), anchor_key(_REPEAT_COUNT.sub("", written))}
    if _BROWSERS_OWN.fullmatch(written) or spellings & anchors:
        return True
    return all(anchor_key(part) in anchors for part in written.split("#"))


def anchor_key(name: str) -> str:
    """Return what anchors are compared by. Each editor drops other punctuation, so none counts."""
    mark = "^" if name.startswith("^") else ""
    return mark + re.sub(r"[\W_]+", "", fold(name))
