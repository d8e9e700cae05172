"""Parses what editors add to Markdown: wiki links, embeds, tags, highlights, callouts, block ids and comments."""

import re
from collections import Counter
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from engineer_brain.dashboard.prose import WIKI_LINK
from engineer_brain.notes.anchors import anchor_key
from engineer_brain.notes.summary import without_markup
from engineer_brain.notes.tags import TAG

ANCHOR = "data-anchor"
"""The attribute of a place that a link can lead to. It holds the place's `anchor_key`."""

_INLINE = {
    "wiki_link": WIKI_LINK,
    "embed": re.compile(f"!{WIKI_LINK.pattern}"),
    "tag": TAG,
    "highlight": re.compile(r"==(?=[^\s=])((?:[^=\n]|=(?!=))++)(?<!\s)=="),
    "hardbreak": re.compile(r"<br ?/?>"),
}
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^[ \t>]*+(`{3,}+|~{3,}+)[^`\n]*+$.*?(?:^[ \t>]*+\2|\Z)|(`++)[^\n]*?\3)|%%.*?%%|<!--(?:(?!<!--).)*?-->",
    re.MULTILINE | re.DOTALL,
)
_CALLOUT = re.compile(r"\[!([\w-]+)[^\]\n]*\]([+-]?) *(.*)\n?")
_BLOCK_ID = re.compile(r"(?:^|\s|(?<=\]\]))(\^[A-Za-z0-9-]+)\Z")


@cache
def note_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "linkify": True})
    parser.enable(["table", "strikethrough", "linkify"]).use(footnote_plugin)
    parser.core.ruler.before("block", "comments", _drop_comments)
    parser.core.ruler.before("inline", "callouts", _read_callouts)
    parser.core.ruler.before("inline", "anchors", _mark_anchors)
    parser.inline.ruler.before("link", "editors", _read_inline)
    return parser


def part_at(tokens: list[Token], anchor: str) -> list[Token]:
    """Return the section or block whose key is `anchor`, or nothing if there is none."""
    for start, first in enumerate(tokens):
        if first.attrs.get(ANCHOR) != anchor:
            continue
        for end in range(start + 1, len(tokens)):
            token = tokens[end]
            if first.type != "heading_open" and token.level == first.level:
                return tokens[start : end + 1]
            is_next_section = token.type == "heading_open" and token.tag <= first.tag and token.level == first.level
            if is_next_section or token.level < first.level or token.type == "footnote_block_open":
                return tokens[start:end]
        return tokens[start:]
    return []


def _drop_comments(state: StateCore) -> None:
    state.src = _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", state.src)


def _read_inline(state: StateInline, silent: bool) -> bool:
    """Parse one of `_INLINE` into a token of that type, and return whether there was one."""
    for name, pattern in _INLINE.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(name, "", 0).meta["found"] = found
            state.pos = found.end()
            return True
    return False


def _read_callouts(state: StateCore) -> None:
    """Turn each quote that opens with `[!kind] Title` into a box. A `-` or `+` after the kind lets it fold."""
    tokens = state.tokens
    for index in reversed(range(len(tokens) - 2)):
        quote, paragraph, inline = tokens[index : index + 3]
        found = _CALLOUT.match(inline.content)
        if not found or (quote.type, paragraph.type) != ("blockquote_open", "paragraph_open"):
            continue
        kind, fold, title = found.groups()
        end = next(end for end in range(index + 1, len(tokens)) if tokens[end].level == quote.level)
        quote.tag = tokens[end].tag = "details" if fold else "div"
        quote.attrs = {"class": "callout", "data-callout": kind.lower()}
        if fold == "+":
            quote.attrs["open"] = ""
        inline.content = inline.content[found.end() :]
        tag = "summary" if fold else "header"
        tokens[index + 1 : index + 1] = [
            paragraph.copy(type="title_open", tag=tag, attrs={}),
            inline.copy(content=title or kind.capitalize(), children=[]),
            paragraph.copy(type="title_close", tag=tag, nesting=-1),
        ]


def _mark_anchors(state: StateCore) -> None:
    """Give each heading, and each block that has a `^block-id`, its key. Repeated headings count up, as on GitHub."""
    repeats: Counter[str] = Counter()
    tokens = state.tokens
    for index, token in enumerate(tokens):
        if token.type != "inline":
            continue
        if block_id := _BLOCK_ID.search(token.content):
            token.content = token.content[: block_id.start()]
            _block_named_at(tokens, index).attrs[ANCHOR] = anchor_key(block_id[1])
        elif tokens[index - 1].type == "heading_open":
            key = anchor_key(without_markup(token.content))
            tokens[index - 1].attrs[ANCHOR] = f"{key}{repeats[key] or ''}"
            repeats[key] += 1


def _block_named_at(tokens: list[Token], index: int) -> Token:
    """Return the block that an id at `index` names: its list item or paragraph or, standing alone, the one above."""
    own = tokens[index - 1]
    if index > 1 and tokens[index - 2].type == "list_item_open":
        return tokens[index - 2]
    if not tokens[index].content:
        for above in range(index - 2, -1, -1):
            if tokens[above].level == own.level and tokens[above].nesting == 1:
                return tokens[above]
    return own
