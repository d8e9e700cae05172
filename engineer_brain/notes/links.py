"""Reads links: `[[Name]]` as Obsidian, Logseq and Foam write them, and Markdown links to a file."""

import posixpath
import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from engineer_brain.core.text.folding import fold
from engineer_brain.core.text.markdown import fenced_lines, unescaped

SUFFIXES = (".md", ".markdown", ".txt")

_ADDRESS = r"""<[^<>\n]++>|(?!\[\[)(?:[^\s()]|\([^\n()]*+\)| (?![ "'=]))++"""  # Logseq leaves spaces as they are
_CODE_OR_LINK = re.compile(
    r"(`+).*?\1|<!--[^<\n]*?-->"
    r"|\$[^\s$][^$\n]*+(?<! )\$(?!\d)|\[\[ (?:-[a-z] |! |\"?\$)"  # a formula, or a shell's test
    r"|(?<!\\)\[\[(?P<name>[^\[\]|]+?)(?:\\?\|[^\[\]]*)?\]\]"
    rf"|(?<!\\)\[[^\[\]]*\](?:\((?P<address>{_ADDRESS})|\[(?P<label>[^\[\]\n]++)\](?!\())"
)
_DEFINITION = re.compile(r"""^ {0,3}\[(?!\^)([^\[\]\n]++)\]: *+(<[^<>\n]++>|\S++)(?= *+(?:$|["'(]))""", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*+<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_SUCCESSOR_FIELD = re.compile(r"^superseded[ _-]by:.*", re.MULTILINE | re.IGNORECASE)
# mdformat writes `\[[Name]\]`, and escapes all four brackets of a link that it wraps.
_ESCAPED_LINK = re.compile(r"\\\[\[([^\[\]]+)\]\\\]|\\\[\\\[([^\[\]\n]+\n[^\[\]\n]+)\\\]\\\]")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


@dataclass(frozen=True)
class NoteLink:
    """A link leads to the file at `path` or, failing that, to the one called `name`. Either may be empty."""

    line: int
    path: str = ""
    """A path from the notes folder."""
    name: str = ""
    anchor: str = ""
    """The heading or `^block` after its `#`."""
    may_lead_outside: bool = False
    """Whether it may well mean something beyond the notes, as `[the code](src/app.py)` does."""
    in_property: bool = False

    @property
    def target(self) -> str:
        return self.path or self.name


def without_wiki_links(text: str) -> str:
    """Return `text` with each `[[Name]]` or `[[Name|words]]` as a reader sees it."""
    return _WIKI_LINK.sub(r"\1", text)


def name_key(name: str) -> str:
    """Return what names are compared by: no case, accents, suffix, or difference between a space, `-` and `_`."""
    key = fold(name.strip())
    if key.endswith(SUFFIXES):
        key = key.rpartition(".")[0]
    return re.sub(r"[\s_-]+", "-", key)


def read_links(body: str, first_line: int, path: str) -> list[NoteLink]:
    """Return the links to files that stand outside code. `path` is that of the note whose body this is."""
    if "[[" not in body and "](" not in body and "[\\[" not in body and "]:" not in body:
        return []
    prose = _prose(body)
    definitions: dict[str, str] = {}
    if "]:" in prose:
        for label, address in _DEFINITION.findall(prose):
            definitions.setdefault(label.casefold(), address)
    links = []
    line = first_line
    counted_until = 0
    for match in _CODE_OR_LINK.finditer(prose):
        line += prose.count("\n", counted_until, match.start())
        counted_until = match.start()
        link = None
        if match["name"]:
            link = _wiki_link(match["name"], line, path, definitions)
        elif address := match["address"] or definitions.get((match["label"] or "").casefold()):
            link = _markdown_link(address, line, path, is_embed=prose.endswith("!", 0, match.start()))
        if link and "\n\n" not in match[0]:
            links.append(link)
    return links


def read_property_links(front_matter: str, path: str) -> list[NoteLink]:
    """Return the links in a note's front matter, but for `superseded_by`, which counts with or without brackets."""
    if "[" not in front_matter:
        return []
    links = read_links(_SUCCESSOR_FIELD.sub("", front_matter), 1, path)
    return [replace(link, in_property=True) for link in links]


def link_definitions(body: str) -> str:
    """Return the `[label]: address` lines of a note, without which one of its links cannot be read alone."""
    return "\n".join(found[0] for found in _DEFINITION.finditer(_prose(body)))


def _prose(body: str) -> str:
    """Return `body` with code blocks and comments blanked, so that lines keep their numbers."""
    rows = body.split("\n")
    for index in fenced_lines(body):
        if index < len(rows):
            rows[index] = ""
    prose = "\n".join(rows)
    if "<!--" in prose:
        prose = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), prose)
    return _ESCAPED_LINK.sub(lambda link: f"[[{link[1] or link[2]}]]", prose)


def _wiki_link(written: str, line: int, source: str, definitions: dict[str, str]) -> NoteLink | None:
    written = " ".join(unescaped(written).split())
    name, _, anchor = written.partition("#")
    name = name.strip()
    if not name:
        return NoteLink(line, path=source, anchor=anchor) if anchor else None
    if address := definitions.get(written.casefold()):  # Foam writes one for each link
        defined = _markdown_link(address, line, source, is_embed=False)
        if not defined:
            return NoteLink(line, name=name, anchor=anchor, may_lead_outside=True)
        return NoteLink(line, defined.path, name, anchor)
    if name.startswith(("./", "../")):
        path = _joined(source, name)
        return NoteLink(line, path=path, anchor=anchor) if path else None
    return NoteLink(line, name=name.lstrip("/"), anchor=anchor)


def _markdown_link(address: str, line: int, source: str, *, is_embed: bool) -> NoteLink | None:
    """Return the link, or None if it leads to the web or out of the notes folder."""
    file, _, anchor = map(unquote, address.strip("<> ").partition("#"))
    if not file:
        return NoteLink(line, path=source, anchor=anchor) if anchor else None
    path = _joined(source, file)
    if ":" in file or file.startswith("//") or not path:
        return None
    is_hidden = "/." in f"/{path}"
    if is_hidden or not (is_embed or file.casefold().endswith(SUFFIXES)):
        return NoteLink(line, path, anchor=anchor, may_lead_outside=True)
    # Obsidian writes a file's name alone, or its path from the top of the vault.
    name = "" if file.startswith(("./", "../")) else file.lstrip("/")
    return NoteLink(line, path, name, anchor)


def _joined(source: str, relative: str) -> str:
    """Return the path from the notes folder of a file that `source` names, or "" if it lies outside."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), relative)).lstrip("/")
    return "" if path.partition("/")[0] == ".." else path
