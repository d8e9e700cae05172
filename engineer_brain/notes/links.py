"""Links between notes: `[[Name]]` as Obsidian writes them, and Markdown links to a file."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote

from engineer_brain.core.markdown import fenced_lines

SUFFIXES = (".md", ".markdown", ".txt")

_CODE_OR_LINK = re.compile(
    r"(`+).*?\1"
    r"|(?<!\\)\[\[(?P<name>[^\[\]|#]+?)(?:#[^\[\]|]*)?(?:\\?\|[^\[\]]*)?\]\]"
    r"|(?<![!\\])\[[^\[\]]*\]\((?:<(?P<spaced>[^<>#]+)[^<>]*>|(?P<file>[^\s()#]+))"
)
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|pdf|mp[34]|canvas)$", re.IGNORECASE)


@dataclass(frozen=True)
class NoteLink:
    target: str
    """A name, or a path from the notes folder."""
    line: int


def name_key(name: str) -> str:
    """What names are compared by: no case, accents, suffix, or difference between a space, `-` and `_`."""
    folded = unicodedata.normalize("NFKD", name.casefold().strip())
    bare = next((folded.removesuffix(suffix) for suffix in SUFFIXES if folded.endswith(suffix)), folded)
    return re.sub(r"[\s_-]+", "-", re.sub("[\u0300-\u036f]", "", bare))


def read_links(body: str, first_line: int, path: str) -> list[NoteLink]:
    """Those outside code, to notes only."""
    if "[[" not in body and "](" not in body:
        return []
    code, links = fenced_lines(body), []
    for index, line in enumerate(body.split("\n")):
        for found in () if index in code else _CODE_OR_LINK.finditer(line):
            if target := _target(found, posixpath.dirname(path)):
                links.append(NoteLink(target, first_line + index))
    return links


def _target(found: re.Match[str], folder: str) -> str | None:
    if found["name"]:
        return None if _ATTACHMENT.search(found["name"]) else found["name"].strip()
    file = unquote(found["spaced"] or found["file"] or "")
    if ":" in file or not file.casefold().endswith(SUFFIXES):
        return None
    inside = posixpath.normpath(posixpath.join(folder, file)).lstrip("/")
    return None if inside.startswith("../") else inside
