"""Turns Markdown into Notion's blocks. No block has children, and no text can become a mention or an embed."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from engineer_brain.core.text.escaping import printable, replace_surrogates
from engineer_brain.core.text.markdown import fix_block_markers
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notion.api import Json
from engineer_brain.notion.values import batches, rich_text

MOST_BLOCKS = 1000

_CODE_OR_HIDDEN = re.compile(
    r"(?P<code>^ *(?P<fence>```|~~~).*?(?:^ *(?P=fence)|\Z)|`[^`\n]+`)|(?<!\\)<!--.*?(?:-->|\Z)|%%.*?%%| \^[\w-]+$",
    re.DOTALL | re.MULTILINE,
)
"""Code, which stays as it is; or what an editor hides: comments, and Obsidian's ids of blocks."""
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(?:\.[\w-]+)*(?::\d+)?(?:[/?#][!-~]{0,1700})?", re.ASCII)
_CHECKBOX = re.compile(r"\[([ xX])\] +")
_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_HEADINGS = {"h1": "heading_1", "h2": "heading_2"}
_CONTAINERS = {"bullet_list": "bulleted_list_item", "ordered_list": "numbered_list_item", "blockquote": "quote"}


def to_blocks(markdown: str) -> list[Json]:
    """Return a page's body, without comments. A table's row is one line, and a nested item starts with a dash."""
    text = printable(replace_surrogates(markdown))
    text = fix_block_markers(_CODE_OR_HIDDEN.sub(lambda found: found["code"] or "", text))
    blocks = list(_blocks(_parser().parse(text)))
    if len(blocks) > MOST_BLOCKS:
        blocks[MOST_BLOCKS - 1 :] = _block("paragraph", rich_text("The rest is only in the file."))
    return blocks


def code_blocks(text: str) -> list[Json]:
    return _block("code", rich_text(printable(replace_surrogates(text)).strip("\n")), language="plain text")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _blocks(tokens: list[Token]) -> Iterator[Json]:
    containers: list[str] = []
    cells: list[Json] = []
    for index, token in enumerate(tokens):
        opener = tokens[index - 1]
        name, _, edge = token.type.rpartition("_")
        if name in _CONTAINERS and edge == "open":
            containers.append(_CONTAINERS[name])
        elif name in _CONTAINERS:
            containers.pop()
        elif token.type in ("fence", "code_block"):
            yield from code_blocks(token.content)
        elif token.type == "tr_close":
            yield from _block("paragraph", cells[1:])
            cells = []
        elif opener.type in ("th_open", "td_open") and token.content:
            cells += [*rich_text(" · "), *_styled_text(token, is_bold=opener.type == "th_open")]
        elif opener.type == "heading_open":
            yield from _block(_HEADINGS.get(opener.tag, "heading_3"), _styled_text(token))
        elif opener.type == "paragraph_open":
            yield from _paragraph(token, containers)


def _paragraph(inline: Token, containers: list[str]) -> list[Json]:
    if not containers:
        return _block("paragraph", _styled_text(inline))
    indent = rich_text("– " * (len(containers) - 1))
    if inline.children and (box := _CHECKBOX.match(inline.children[0].content)):
        inline.children[0].content = inline.children[0].content[box.end() :]
        return _block("to_do", indent + _styled_text(inline), checked=box[1] != " ")
    return _block(containers[-1], indent + _styled_text(inline))


def _styled_text(inline: Token, *, is_bold: bool = False) -> list[Json]:
    """Return a line's rich text. An image is its description, and only a web address stays a link."""
    pieces = []
    styles = {"bold": is_bold}
    address = ""
    for token in inline.children or []:
        name, _, edge = token.type.rpartition("_")
        if name in _STYLES:
            styles[_STYLES[name]] = edge == "open"
        elif name == "link":
            address = str(token.attrs.get("href", ""))
        is_code = token.type == "code_inline"
        annotations = {style: True for style, is_on in (styles | {"code": is_code}).items() if is_on}
        for piece in rich_text(_words(token)):
            if annotations:
                piece["annotations"] = annotations
            if _WEB_ADDRESS.fullmatch(address):
                piece["text"]["link"] = {"url": address}
            pieces.append(piece)
    return pieces


def _words(token: Token) -> str:
    if token.type == "text":
        return without_wiki_links(token.content)
    return {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content)


def _block(block_type: str, pieces: list[Json], **fields: object) -> list[Json]:
    """Return a block with this rich text: several if it is too long for one, and none if it is empty."""
    return [{"type": block_type, block_type: {"rich_text": batch, **fields}} for batch in batches(pieces)]
