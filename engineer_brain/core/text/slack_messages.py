"""Turns a text in Slack's markup into messages that are short enough to post, and that mention nobody."""

import re

from engineer_brain.core.text.escaping import printable

MAX_LENGTH = 3900  # Slack advises under 4,000 characters

_OPENS_NO_LINK = re.compile(r"<(?!https?://[^<>\n]+>)")
_BROADCAST = re.compile(r"(?<![\w/])@(?=here|channel|everyone|group)", re.I)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(r"(?:<[^<>]*>|\S)+\s*|\s+")
_CHARACTER = re.compile(r"&\w{2,3};|.", re.S)


def to_messages(text: str) -> list[str]:
    """Return the text as messages, split between lines. Only a line that is too long by itself is split within."""
    messages = [""]
    for piece in _pieces(_without_mentions(printable(text)), [_LINE, _WORD, _CHARACTER]):
        if len(messages[-1]) + len(piece) > MAX_LENGTH:
            messages.append("")
        messages[-1] += piece
    return [message.strip("\n") for message in messages if message.strip()]


def _without_mentions(text: str) -> str:
    """Return the text with no markup in angle brackets but links, and with `@here` and its like broken up.

    Our templates escape each title. This also covers a user's copy of one, and wording from elsewhere.
    """
    return _BROADCAST.sub("@\u200b", _OPENS_NO_LINK.sub("&lt;", text))


def _pieces(text: str, units: list[re.Pattern[str]]) -> list[str]:
    """Return the text cut into the first of the units, and each piece that is still too long into the next."""
    if len(text) <= MAX_LENGTH:
        return [text]
    pieces = []
    for piece in units[0].findall(text):
        pieces += _pieces(piece, units[1:])
    return pieces
