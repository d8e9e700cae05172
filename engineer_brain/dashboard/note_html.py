"""A note as its author sees it. No tag of theirs survives, and nothing is loaded from beyond the notes folder."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.front_matter import field_key, parse_document
from engineer_brain.dashboard.note_syntax import ANCHOR, note_parser, part_at
from engineer_brain.dashboard.page import route
from engineer_brain.dashboard.pictures import Pictures, is_picture
from engineer_brain.dashboard.prose import fit_to_page, is_web_address, link_tags, with_whole_dates
from engineer_brain.notes.anchors import anchor_key
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.note import Note

DEEPEST_EMBED = 3
MOST_EMBEDS = 50
MOST_EMBEDDED_CHARACTERS = 1_000_000

_SHOWN_ELSEWHERE = ("title", "kind", "tags", "source", "superseded_by", "drafted_by")
_PICTURE_SIZE = re.compile(r"(?:^|\|) *(\d{1,4})(?:x\d+)? *$")


class NotePage:
    """Renders one note, and keeps what its embeds and pictures may still take."""

    def __init__(self, notebook: Notebook, folder: Path, note: Note) -> None:
        self.pictures = Pictures(folder)
        self._notebook = notebook
        self._note = note
        self._open = [(note.path, "")]
        """The note and the embeds that are being rendered, each with its anchor."""
        self._embeds = 0
        self._characters = 0

    @cached_property
    def resolver(self) -> LinkResolver:
        return LinkResolver(self._notebook)

    def body(self) -> Markup:
        return _Renderer(self, self._note).blocks("")

    def properties(self) -> dict[str, list[Markup]]:
        """Return the values of each field of the front matter that the note's heading does not show."""
        renderer = _Renderer(self, self._note)
        properties = {}
        for key, value in parse_document(self._note.front_matter).fields.items():
            items = value if isinstance(value, list) else [value]
            shown = [renderer.property_value(item) for item in items if item not in (None, "")]
            if shown and field_key(key) not in _SHOWN_ELSEWHERE:
                properties[key] = shown
        return properties

    def embedded(self, note: Note, anchor: str) -> Markup:
        """Return a note or a part of it, or nothing if it would hold itself or pass a limit."""
        characters = self._characters + len(note.body)
        is_too_much = self._embeds >= MOST_EMBEDS or characters > MOST_EMBEDDED_CHARACTERS
        if is_too_much or (note.path, anchor) in self._open or len(self._open) > DEEPEST_EMBED:
            return Markup()
        self._embeds += 1
        self._characters = characters
        self._open.append((note.path, anchor))
        html = _Renderer(self, note).blocks(anchor)
        self._open.pop()
        return html


class _Renderer(RendererHTML):
    """Writes one note's tokens. markdown-it calls the method that has a token's type as its name."""

    def __init__(self, page: NotePage, note: Note) -> None:
        super().__init__()
        self._page = page
        self._note = note
        self._closing_tags: list[str] = []

    def blocks(self, anchor: str) -> Markup:
        """Return the section or block at `anchor` or, without one, all but the title."""
        tokens = note_parser().parse(self._note.body)
        if anchor:
            tokens = part_at(tokens, anchor)
        elif tokens and tokens[0].tag == "h1" and anchor_key(tokens[1].content) == anchor_key(self._note.title):
            tokens = tokens[3:]
        fit_to_page(tokens, top=3)
        return Markup(self.render(tokens, note_parser().options, {}))

    def property_value(self, value: object) -> Markup:
        if isinstance(value, bool):
            return Markup("Yes" if value else "No")
        text = str(value)
        if "[[" in text or "](" in text or is_web_address(text):
            return self._inline(text)
        return escape(text)

    def text(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        return with_whole_dates(tokens[index].content)

    def link_open(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        address = str(tokens[index].attrs["href"])
        opening, closing = link_tags(address)
        if tokens[index].markup == "linkify" and not tokens[index + 1].content.lower().startswith(("http", "www.")):
            opening = closing = ""  # `setup.py` is no address
        elif target := self._target(f"[link](<{address}>)"):
            opening, closing = f'<a href="{_address(*target)}">', "</a>"
        self._closing_tags.append(closing)
        return opening

    def link_close(self, *_: Any) -> str:
        return self._closing_tags.pop()

    def wiki_link(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        found = tokens[index].meta["found"]
        return self._link(found[0], found[2] or _label(found[1]))

    def embed(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        found = tokens[index].meta["found"]
        return self._embed(found[0], found[1], found[2] or "")

    def image(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        address = str(tokens[index].attrs["src"])
        words = tokens[index].content
        if is_web_address(address):
            opening, closing = ("", "") if self._closing_tags else link_tags(address)
            return f"{opening}Picture on the web: {escape(_PICTURE_SIZE.sub('', words) or address)}{closing}"
        return self._embed(f"![picture](<{address}>)", address[:200], words)

    def tag(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        name = tokens[index].meta["found"][1]
        if self._closing_tags:  # inside a link
            return f"#{escape(name)}"
        return f'<a class="tag" href="#/{escape(route("notes", tag=name))}">#{escape(name)}</a>'

    def highlight(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        return f"<mark>{self._inline(tokens[index].meta['found'][1])}</mark>"

    def footnote_ref(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        number = tokens[index].meta["id"] + 1
        return f'<sup {ANCHOR}="ref-{number}"><a href="{_address(self._note, f"note-{number}")}">{number}</a></sup>'

    def footnote_block_open(self, *_: Any) -> str:
        return '<ol class="footnotes">'

    def footnote_block_close(self, *_: Any) -> str:
        return "</ol>"

    def footnote_open(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        return f'<li {ANCHOR}="note-{tokens[index].meta["id"] + 1}">'

    def footnote_close(self, *_: Any) -> str:
        return "</li>"

    def footnote_anchor(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        if tokens[index].meta["subId"]:
            return ""
        address = _address(self._note, f"ref-{tokens[index].meta['id'] + 1}")
        return f' <a href="{address}" aria-label="Back to the text">↑</a>'

    def _inline(self, text: str) -> Markup:
        children = note_parser().parseInline(text)[0].children or []
        return Markup(self.renderInline(children, note_parser().options, {}))

    def _target(self, written: str) -> tuple[Note, str] | None:
        """Return the note that a link leads to, and the key of the place in it."""
        link = self._page.resolver.read_written(written, self._note)
        if link and (notes := self._page.resolver.follow(link, self._note)):
            return notes[0], anchor_key(link.anchor.rpartition("#")[2])
        return None

    def _link(self, written: str, words: str) -> str:
        if target := self._target(written):
            return f'<a href="{_address(*target)}">{escape(words)}</a>'
        return f'<span class="no-link" title="No note has this name">{escape(words)}</span>'

    def _embed(self, written: str, name: str, words: str) -> str:
        """Return a picture, or another note's text in a box. What cannot be shown is named."""
        link = self._page.resolver.read_written(written, self._note)
        file = link and self._page.resolver.attachment(link, self._note)
        if file and is_picture(file):
            return self._picture(file, words)
        target = self._target(written)
        if not target:
            reason = "only notes and pictures are" if file else "it is not in the notes folder"
            return _not_shown(name, reason)
        title = self._link(written, _label(name.partition("#^")[0] or name))
        if html := self._page.embedded(*target):
            return f'<div class="embed" data-note="{escape(target[0].path)}"><small>{title}</small>{html}</div>'
        return title

    def _picture(self, path: str, words: str) -> str:
        name = path.rpartition("/")[2]
        try:
            address = self._page.pictures.address(path)
        except RefusedError as error:
            return _not_shown(name, error.message)
        size = _PICTURE_SIZE.search(words)
        width = f' width="{size[1]}"' if size else ""
        return f'<img src="{address}" alt="{escape(_PICTURE_SIZE.sub("", words) or name)}"{width}>'


def _address(note: Note, anchor: str) -> Markup:
    return escape(f"#/{route('notes', note=note.path, at=anchor)}")


def _label(name: str) -> str:
    """Return `Note > Heading` for `Note#Heading`."""
    return name.lstrip("#").replace("#", " > ")


def _not_shown(name: str, reason: str) -> str:
    return f'<span class="no-link">{escape(name)} (not shown: {escape(reason)})</span>'
