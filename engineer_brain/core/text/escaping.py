"""Escapes users' text for terminals, Markdown, Slack and shells, so that it stays text wherever it goes."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Style = Literal["markdown", "slack", "plain"]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_TERMINAL_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CODE_SPAN = re.compile(r"((?<!`)(?:`[^`]+`|``[^`]+``)(?!`))")
_MARKDOWN_ACTIVE = re.compile(r"[\\`*<\[\]]|~(?=~)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_WEB_ADDRESS = re.compile(r"https?://[^\s<>()|`\\]+")
_PLACEHOLDER = 0x10F000  # private-use characters, which hold the place of links while the text is escaped
_MOST_LINKS = 0x1000
_MARK_BEFORE_LINK = re.compile("!(?=[\U0010f000-\U0010ffff])")  # which would make an image of the link
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=(?:#+|\+|-+)(?:\s|$)|>))")


@dataclass(frozen=True)
class Link:
    """Words of a text, and where they lead."""

    label: str
    url: str


def one_line(text: str) -> str:
    """Return one printable line: no line breaks, terminal escapes or direction overrides."""
    return " ".join(replace_surrogates(_CONTROL.sub(" ", text)).split())


def replace_surrogates(text: str) -> str:
    """Return `text` with U+FFFD for each byte of a file or of its name that is no text, so that it can be encoded."""
    return _SURROGATE.sub("\ufffd", text)


def with_lf(text: str) -> str:
    """Return `text` with each line end as LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """Return any number of lines without the control characters that a terminal would obey."""
    return _TERMINAL_CONTROL.sub("", text)


def without_escape_sequences(text: str) -> str:
    """Return text that was copied from a terminal without its colours and cursor moves."""
    return _ESCAPE_SEQUENCE.sub("", text)


def is_invisible(char: str) -> bool:
    """Return whether a terminal or a browser would hide or obey `char`. Tabs, line feeds and joiners are text."""
    hidden = unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") or "\U000e0100" <= char <= "\U000e01ef"
    return hidden and char not in "\t\n\u200c\u200d"


def markdown(text: str) -> str:
    """Return one line that Markdown shows as written. Code spans stay code spans."""
    parts = _CODE_SPAN.split(one_line(text))
    parts[::2] = [_MARKDOWN_ACTIVE.sub(r"\\\g<0>", part) for part in parts[::2]]
    return _BLOCK_OPENER.sub(r"\1\\", "".join(parts))


def cell(text: str) -> str:
    """Return one line that a cell of a Markdown table shows as written."""
    return markdown(text).replace("|", "\\|")


def slack(text: str) -> str:
    """Return one line that cannot become a link or a mention in Slack."""
    line = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"@(?=(here|channel|everyone)\b)", "@\u200b", line)


def styled(text: str, style: Style, links: Iterable[Link] = ()) -> str:
    """Return one line of plain text made safe for `style`, with each link on the last mention of its label."""
    if style == "plain":
        return one_line(text)
    escape = markdown if style == "markdown" else slack
    line = one_line(text)
    links_by_placeholder: dict[int, str] = {}
    for link in links:
        mention = _last_mention(link.label, line)
        if not mention or not _WEB_ADDRESS.fullmatch(link.url) or len(links_by_placeholder) >= _MOST_LINKS:
            continue
        placeholder = _PLACEHOLDER + len(links_by_placeholder)
        line = line[: mention.start()] + chr(placeholder) + line[mention.end() :]
        if style == "markdown":
            links_by_placeholder[placeholder] = f"[{markdown(link.label)}]({link.url})"
        else:
            links_by_placeholder[placeholder] = f"<{link.url}|{slack(link.label)}>"
    line = escape(line)
    if style == "markdown":
        line = _MARK_BEFORE_LINK.sub(r"\\!", line)
    return line.translate(links_by_placeholder)


def _last_mention(label: str, line: str) -> re.Match[str] | None:
    """Return the last place outside code spans where `label` stands as a word of its own."""
    last = None
    for mention in re.finditer(rf"(?<![\w#.@/-]){re.escape(label)}(?![\w-]|\.\w)", line):
        if line[mention.end() :].replace("``", "`").count("`") % 2 == 0:
            last = mention
    return last


def shell_word(word: object) -> str:
    """Return `word` as one argument of a command that the user is told to type."""
    text = str(word)
    if os.name != "nt":
        return shlex.quote(text)
    if re.search(r"[\s&|<>^()]", text):
        return f'"{text}"'
    return text
