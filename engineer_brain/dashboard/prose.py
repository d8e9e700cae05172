"""Reports and lines as HTML. No tag of the user's survives, no image is loaded, and links lead only to the web."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_TASK = re.compile(r"\[([ xX/?!>*-])\] ")
_WEB_LINK = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">')


def is_web_address(address: str | None) -> bool:
    return bool(address and re.match(r"https?://[^\s/]", address, re.IGNORECASE))


def ticks(line: str) -> Markup:
    """Return plain text as HTML, in which `code spans` are marked up, and dates are kept on one line."""
    html = ""
    for index, part in enumerate(_CODE_SPAN.split(line)):
        if index % 2:
            html += f"<code>{escape(part)}</code>"
        else:
            html += with_whole_dates(part)
    return Markup(html)


def with_whole_dates(text: str) -> str:
    """Return plain text as HTML, in which no date breaks across lines."""
    return _DATE.sub(r"<time>\g<0></time>", str(escape(text)))


def snippet(line: str, query: str) -> Markup:
    """Return a search result's words without the marks of Markdown, and with those of the query picked out."""
    line = WIKI_LINK.sub(lambda link: link[2] or link[1], line)
    line = re.sub(r"\*\*|\[\[|\]\]|`", "", line)
    words = re.findall(r"(?<![\w:-])\w{2,}(?![\w:])", query)
    if not words:
        return escape(line)
    parts = re.split(rf"\b((?:{'|'.join(words)})\w*)", line, flags=re.IGNORECASE)
    parts[1::2] = [Markup("<mark>{}</mark>").format(match) for match in parts[1::2]]
    return Markup().join(parts)


def as_html(source: str, *, top: int = 2, labels: Collection[str] | None = None) -> Markup:
    """Return Markdown as HTML. `top` is the level of its highest heading.

    `labels` are for a report. In its list items, one before a colon stands out, and closing brackets recede.
    """
    env: dict[str, Any] = {"closing_tags": []}
    parser = _parser()
    tokens = parser.parse(source, env)
    fit_to_page(tokens, top, labels)
    return Markup(parser.renderer.render(tokens, parser.options, env))


def fit_to_page(tokens: "Sequence[Token]", top: int, labels: Collection[str] | None = None) -> None:
    """Renumber the headings from `top`, turn alignment into classes, and mark up the list items."""
    levels = [int(token.tag[1]) for token in tokens if token.type == "heading_open"]
    highest = min(levels, default=top)
    for index, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) - highest + top)}"
        elif alignment := token.attrs.pop("style", None):  # the policy allows no style attribute
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        elif token.children and index > 1 and tokens[index - 2].type == "list_item_open":
            if labels is not None:
                _mark_aside(token.children)
            _mark_label_or_checkbox(token.children[0], labels or ())


def link_tags(address: str) -> tuple[str, str]:
    """Return the tags around a link to the web. Any other address gets a span that only shows it."""
    if is_web_address(address):
        return str(_WEB_LINK.format(address)), "</a>"
    return f'<span class="no-link" title="{escape(address)}">', "</span>"


def _mark_aside(line: "list[Token]") -> None:
    """Wrap the brackets that close a line in a span. A line with several pairs is left as it is.

    The brackets may hold links, and so span several tokens.
    """
    if line[-1].type != "text" or not line[-1].content.endswith(")"):
        return
    openings = []
    for index, token in enumerate(line):
        if token.type == "text":
            openings += [index] * token.content.count(" (")
    if len(openings) != 1:
        return
    start = line[openings[0]]
    if start.level:  # inside a link or emphasis
        return
    start.content, _, aside = start.content.rpartition(" (")
    line.insert(openings[0] + 1, start.copy(type="html_inline", content=f' <span class="aside">({escape(aside)}'))
    line.append(start.copy(type="html_inline", content="</span>"))


def _mark_label_or_checkbox(first: "Token", labels: Collection[str]) -> None:
    """Turn the first token of a list item into HTML, if it starts with one of `labels` or with a checkbox."""
    if first.type != "text":
        return
    label, colon, rest = first.content.partition(": ")
    if colon and label in labels:
        html = Markup('<span class="label">{}</span> {}').format(label, rest)
    elif checkbox := _TASK.match(first.content):
        state = "Done" if checkbox[1] in "xX-" else "Open"
        rest = first.content[checkbox.end() :]
        html = Markup('<span class="box {}" role="img" aria-label="{}"></span> {}').format(state.lower(), state, rest)
    else:
        return
    first.type = "html_inline"
    first.content = str(html)  # added to a str, Markup would escape it


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("link_open", _render_link_open)
    parser.add_render_rule("link_close", _render_link_close)
    parser.add_render_rule("image", _render_image)
    return parser


def _render_link_open(_: Any, tokens: "Sequence[Token]", index: int, __: Any, env: dict[str, Any]) -> str:
    opening, closing = link_tags(str(tokens[index].attrs["href"]))
    env["closing_tags"].append(closing)
    return opening


def _render_link_close(_: Any, tokens: "Sequence[Token]", index: int, __: Any, env: dict[str, Any]) -> str:
    return str(env["closing_tags"].pop())


def _render_image(_: Any, tokens: "Sequence[Token]", index: int, __: Any, env: dict[str, Any]) -> str:
    name = tokens[index].content or tokens[index].attrs["src"]
    return f'<span class="no-link" title="Images are not loaded">Image: {escape(name)}</span>'
