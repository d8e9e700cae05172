"""Users' text as HTML. No tag of theirs survives, no image is loaded, and a link leads only to the web or to a note."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

Resolve = Callable[[str], str | None]
"""From a link as it is written, `[[Name]]` or `[text](file.md)`, to the address of its note."""

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
_DATE, _AS_TIME = re.compile(r"\b\d{4}-\d\d-\d\d\b"), r"<time>\g<0></time>"
_TASK = re.compile(r"\[([ xX])\] ")
_OUTWARD = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">')


def is_web_address(address: str | None) -> bool:
    return bool(address and re.match(r"https?://[^\s/]", address, re.IGNORECASE))


def ticks(line: str) -> Markup:
    """Plain text in which `code spans` are marked up, and dates are kept on one line."""
    parts = [escape(part) for part in _CODE_SPAN.split(line)]
    return Markup("".join(f"<code>{p}</code>" if n % 2 else _DATE.sub(_AS_TIME, str(p)) for n, p in enumerate(parts)))


def snippet(line: str, query: str) -> Markup:
    """A search result's words, without the marks of Markdown, and with those of the query picked out."""
    line = _WIKI_LINK.sub(lambda link: link[2] or link[1], line)
    line = re.sub(r"\*\*|\[\[|\]\]|`", "", line)
    words = re.findall(r"(?<![\w:-])\w{2,}(?![\w:])", query)
    parts = re.split(rf"\b((?:{'|'.join(words)})\w*)", line, flags=re.IGNORECASE) if words else [line]
    return Markup().join(Markup("<mark>{}</mark>").format(p) if n % 2 else p for n, p in enumerate(parts))


def as_html(
    source: str, *, top: int = 2, resolve: Resolve | None = None, labels: Collection[str] | None = None
) -> Markup:
    """`top` is the level of its highest heading.

    `labels` are for a report. In its list items, one before a colon stands out, and closing brackets recede.
    """
    settings: dict[str, Any] = {"resolve": resolve, "closers": []}
    parser = _parser()
    tokens = parser.parse(source, settings)
    highest = min((int(token.tag[1]) for token in tokens if token.type == "heading_open"), default=top)
    for index, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) - highest + top)}"
        elif alignment := token.attrs.pop("style", None):  # the policy allows no style attribute
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        elif token.children and index > 1 and tokens[index - 2].type == "list_item_open":
            if labels is not None:
                _mark_aside(token.children)
            _mark_start(token.children[0], labels or ())
    return Markup(parser.renderer.render(tokens, parser.options, settings))


def _mark_aside(line: "list[Token]") -> None:
    """The brackets may hold links, and so span several tokens. A line with several such is left as it is."""
    opening = [token for token in line if token.type == "text" for _ in range(token.content.count(" ("))]
    if len(opening) != 1 or opening[0].level or line[-1].type != "text" or not line[-1].content.endswith(")"):
        return
    start = opening[0]
    words, _, aside = start.content.rpartition(" (")
    start.content = words
    place = next(index for index, token in enumerate(line) if token is start) + 1
    line.insert(place, start.copy(type="html_inline", content=f' <span class="aside">({escape(aside)}'))
    line.append(start.copy(type="html_inline", content="</span>"))


def _mark_start(first: "Token", labels: Collection[str]) -> None:
    if first.type != "text":
        return
    label, colon, rest = first.content.partition(": ")
    if colon and label in labels:
        first.type, first.content = "html_inline", Markup('<span class="label">{}</span> {}').format(label, rest)
    elif box := _TASK.match(first.content):
        state, rest = "Open" if box[1] == " " else "Done", first.content[box.end() :]
        mark = Markup('<span class="box {}" role="img" aria-label="{}"></span> {}')
        first.type, first.content = "html_inline", mark.format(state.lower(), state, rest)
    first.content = str(first.content)  # added to a str, Markup would escape it


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wiki_link", _read_wiki_link)
    for name, rule in {"link_open": _open, "link_close": _close, "wiki_link": _wiki, "image": _image}.items():
        parser.add_render_rule(name, rule)
    return parser


def _read_wiki_link(state: "StateInline", silent: bool) -> bool:
    found = state.env["resolve"] and _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("wiki_link", "a", 0)
        token.markup, token.content = found[0], found[2] or found[1]
    state.pos = found.end()
    return True


def _wiki(_: Any, tokens: "Sequence[Token]", index: int, __: Any, settings: dict[str, Any]) -> str:
    token = tokens[index]
    if address := settings["resolve"](token.markup):
        return f'<a href="{escape(address)}">{escape(token.content)}</a>'
    return f'<span class="no-link" title="No note has this name">{escape(token.content)}</span>'


def _open(_: Any, tokens: "Sequence[Token]", index: int, __: Any, settings: dict[str, Any]) -> str:
    address, resolve = str(tokens[index].attrs["href"]), settings["resolve"]
    note = resolve(f"[link](<{address}>)") if resolve else None
    settings["closers"].append("</a>" if note or is_web_address(address) else "</span>")
    if is_web_address(address):
        return str(_OUTWARD.format(address))
    return f'<a href="{escape(note)}">' if note else f'<span class="no-link" title="{escape(address)}">'


def _close(_: Any, tokens: "Sequence[Token]", index: int, __: Any, settings: dict[str, Any]) -> str:
    return str(settings["closers"].pop())


def _image(_: Any, tokens: "Sequence[Token]", index: int, __: Any, settings: dict[str, Any]) -> str:
    name = tokens[index].content or tokens[index].attrs["src"]
    return f'<span class="no-link" title="Images are not loaded">Image: {escape(name)}</span>'
