"""Keeps users' text as text, wherever it goes."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

Style = Literal["markdown", "slack", "plain"]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CODE_SPAN = re.compile(r"((?<!`)`[^`]+`(?!`))")
_MARKDOWN_ACTIVE = re.compile(r"[\\`*<\[\]]|~(?=~)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_WEB_ADDRESS = re.compile(r"https?://[^\s<>()|`\\]+")
_PLACEHOLDER = 0x10F000  # private-use characters, which hold the place of links while the text is escaped
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=(?:#+|\+|-+)(?:\s|$)|>))")


@dataclass(frozen=True)
class Link:
    """Words of a text, and where they lead."""

    label: str
    url: str


def one_line(text: str) -> str:
    """One printable line: no line breaks, terminal escapes or direction overrides."""
    return " ".join(_SURROGATE.sub("\ufffd", _CONTROL.sub(" ", text)).split())


def printable(text: str) -> str:
    """Any number of lines, without the control characters that a terminal would obey."""
    return "".join(char for char in text if char in "\t\n" or (char >= " " and not "\x7f" <= char <= "\x9f"))


def is_unseen(char: str) -> bool:
    """Whether a terminal or a browser would hide or obey it. Tabs, line feeds and the joiners of scripts are text."""
    hidden = unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") or "\U000e0100" <= char <= "\U000e01ef"
    return hidden and char not in "\t\n\u200c\u200d"


def encodable(text: str) -> str:
    """With `?` for each byte of a file's name that is no text."""
    return text.encode(errors="replace").decode()


def markdown(text: str) -> str:
    """One line that Markdown shows as written. Code spans stay code spans."""
    parts = _CODE_SPAN.split(one_line(text))
    parts[::2] = [_MARKDOWN_ACTIVE.sub(r"\\\g<0>", part) for part in parts[::2]]
    return _BLOCK_OPENER.sub(r"\1\\", "".join(parts))


def cell(text: str) -> str:
    """`markdown`, for a table cell."""
    return markdown(text).replace("|", "\\|")


def slack(text: str) -> str:
    """One line that cannot become a link or a mention in Slack."""
    line = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"@(?=(here|channel|everyone)\b)", "@\u200b", line)


def styled(text: str, style: Style, links: Iterable[Link] = ()) -> str:
    """One line of plain text made safe for `style`, with each link on the last mention of its label."""
    if style == "plain":
        return one_line(text)
    escape, line = markdown if style == "markdown" else slack, one_line(text)
    made: list[str] = []
    for link in links:
        mentions = re.finditer(rf"(?<![\w#.@/-]){re.escape(link.label)}(?![\w-]|\.\w)", line)
        outside_code = [found for found in mentions if line.count("`", found.end()) % 2 == 0]
        if outside_code and _WEB_ADDRESS.fullmatch(link.url) and len(made) < 0x1000:
            line = line[: outside_code[-1].start()] + chr(_PLACEHOLDER + len(made)) + line[outside_code[-1].end() :]
            label = escape(link.label)
            made.append(f"[{label}]({link.url})" if style == "markdown" else f"<{link.url}|{label}>")
    return escape(line).translate({_PLACEHOLDER + index: link for index, link in enumerate(made)})


def day_name(day: date) -> str:
    """Such as "Tue 4 Aug"."""
    return f"{day:%a} {day.day} {day:%b}"


def listing(words: Iterable[object], limit: int = 3) -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    shown = [str(word) for word in words]
    if len(shown) > limit + 1:
        shown[limit:] = [f"{len(shown) - limit} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    """With a capital, unless the first word may be a name from the code."""
    return (
        text[0].upper() + text[1:]
        if re.match(r"(?:(?:auto|co|de|non|pre|re|un)-)?[a-z]+(?:'t)?(?:[ ,]|$)", text)
        else text
    )


def shorten(text: str, width: int) -> str:
    """At most `width` characters, cut at a word."""
    if len(text) <= width:
        return text
    head = text[: width - 1]
    head = head.rsplit(" ", 1)[0] if " " in head[width // 2 :] else head
    return head.rstrip(" ,;:(+—-") + "…"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def shell_word(word: object) -> str:
    """`word` as one argument of a command that the user is told to type."""
    text = str(word)
    if os.name == "nt":
        return f'"{text}"' if re.search(r"[\s&|<>^()]", text) else text
    return shlex.quote(text)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the closest choice, with a trailing space, or nothing."""
    from difflib import get_close_matches

    spelled = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), spelled, n=1)
    return f"Did you mean '{spelled[close[0]]}'? " if close else ""
