"""Masks the credentials in text that comes from outside: commit messages, ref names, services' titles and texts.

A whole history passes through here, so plain byte searches first pick the few words and lines that are worth a
pattern. `secret_scan` decides what is a secret, and is imported only then.
"""

import re
import string
from collections.abc import Iterator
from functools import cache

MASK = "[masked-secret]"

_WORD_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_WORD_SHAPES = bytes(ord("a") if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_LONG_WORD = b"a" * 20  # in `_WORD_SHAPES`. No vendor's token is shorter.
_KEYWORDS = (b"pass", b"_pwd", b"secret", b"token", b"credential", b"key", b"bearer", b"authorization")
_VALUE_FOLLOWS = rb"""[a-z_]{0,20}["'`*]{0,3}[ \t]{0,40}(?:[=:|]|is\b)|bearer[ \t]"""
_URL_WITH_LOGIN = rb"://[^\s:/@]{0,200}+:[^\s/@]{1,200}+@"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{40}"
    r"(?:(?s:.{0,20000}?)-----END [A-Z0-9 ]{0,40}-----|[A-Za-z0-9+/=]*(?:\s+[A-Za-z0-9+/=]{40,})*)"
)
_STAND_IN = r"(?i)pass\W?word\D*"  # as in a URL that only shows the syntax
_SHORTEST_TEXT = 10  # `://:abcd@h`
_CHECKED_TOGETHER = 100
_LONGEST_VALUE = 190  # `secret_scan` gives only the start of a longer one


def mask_secrets(text: str) -> str:
    """Return `text` with `MASK` in place of each secret. Masking it again changes nothing."""
    if len(text) < _SHORTEST_TEXT or not _may_hold_secret(text.encode(errors="replace")):
        return text
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MASK, text)
    for value in sorted(_values_to_mask(text), key=lambda value: (-len(value), value)):
        if len(value) > _LONGEST_VALUE:
            text = re.sub(re.escape(value) + r"[\w+/=.~-]*", MASK, text)
        else:
            text = text.replace(value, MASK)
    return text


def mask_each(texts: list[bytes]) -> list[bytes]:
    """Return these UTF-8 texts with their secrets masked. It is many times quicker than a call for each."""
    masked = []
    for start in range(0, len(texts), _CHECKED_TOGETHER):
        group = texts[start : start + _CHECKED_TOGETHER]
        if _may_hold_secret(b"\n".join(group)):
            group = [mask_secrets(text.decode(errors="replace")).encode() for text in group]
        masked += group
    return masked


def _may_hold_secret(data: bytes) -> bool:
    """Return False if no line of `data` holds a secret."""
    if b"PRIVATE KEY" in data:
        return True
    long_words = b" ".join(set(_long_words(data)))
    if long_words and _vendor_token().search(long_words.decode(errors="replace")):
        return True
    lines = b"\n".join(set(_suspect_lines(data)))
    return bool(lines and _values_to_mask(lines.decode(errors="replace")))


def _long_words(data: bytes) -> Iterator[bytes]:
    """Yield each word that has a run of letters and digits as long as a token's."""
    shapes = data.translate(_WORD_SHAPES)
    words = data.replace(b"\n", b" ") + b" "
    end = 0
    while (found := shapes.find(_LONG_WORD, end)) >= 0:
        end = words.find(b" ", found)
        yield words[words.rfind(b" ", 0, found) + 1 : end]


def _suspect_lines(data: bytes) -> Iterator[bytes]:
    """Yield the lines that name a secret, as `password=` does, or that hold a URL with a login."""
    lowered = data.lower()
    value_follows = re.compile(_VALUE_FOLLOWS).match
    for keyword in _KEYWORDS:
        end = 0
        while (found := lowered.find(keyword, end)) >= 0:
            end = found + len(keyword)
            if not value_follows(lowered, found):
                continue
            start = data.rfind(b"\n", 0, found) + 1
            end = data.find(b"\n", found)
            if end < 0:
                end = len(data)
            yield data[start:end]
    for login in re.finditer(_URL_WITH_LOGIN, data):
        yield data[login.start() : login.end() + 1]


def _values_to_mask(text: str) -> set[str]:
    from engineer_brain.core.text.secret_scan import secret_values

    tokens = " ".join(_vendor_token().findall(text))
    values = secret_values(text) | secret_values(tokens)
    return {value for value in values if not re.fullmatch(_STAND_IN, value)}


@cache
def _vendor_token() -> re.Pattern[str]:
    """Return a pattern for vendors' tokens. Unlike `secret_scan`'s, it finds one inside a name such as `try-TOKEN`."""
    from engineer_brain.core.text.secret_scan import TOKENS

    return re.compile(r"(?<![A-Za-z0-9])(?:" + "|".join(TOKENS.values()) + ")", re.ASCII)
