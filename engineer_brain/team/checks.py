"""What the team server accepts as a key or a text. A client checks first, so that it never queues a refusal."""

import re
import unicodedata

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt

# A credential is one of these, followed by 40 hexadecimal digits.
KEY_PREFIX = "tbk_"
INVITE_PREFIX = "tbi_"

# In characters.
MAX_TEXT = 16_000
MAX_QUERY = 2_000
MAX_LINE = 500
MAX_NAME = 80


class TooLargeError(RefusedError):
    """A text is over its limit. The server answers `too_large`.

    Any other `RefusedError` of the checks below becomes `secret`, and an `InputError` becomes `invalid`.
    """


_KEY = re.compile(r"(?!(?:CON|PRN|AUX|NUL|COM\d|LPT\d)(?:\.|$))[A-Z0-9](?:[A-Z0-9._-]{0,62}[A-Z0-9])?")
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")  # Scotland's, say, is spelt with tag characters
_FORBIDDEN_CHARACTER = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U000e0000-\U000e007f]"
)


def initiative_key(typed: str) -> str:
    """Return an initiative's key in capitals. Only a key that is safe as the name of a file is accepted."""
    key = typed.strip().upper()
    if not typed.isascii() or not _KEY.fullmatch(key):
        fix = "Use up to 64 letters and digits, with - _ or . between them, such as PAY-7."
        raise InputError(f"'{excerpt(typed, 70)}' cannot be an initiative's key.", fix)
    return key


def checked_text(text: str, what: str = "The memory", max_length: int = MAX_TEXT) -> str:
    """Return a text as it is stored: with plain line ends, and no blank space around it.

    It must not be empty or too long, nor hold a secret or a hidden character. `what` starts the error messages.
    """
    text = text.replace("\r\n", "\n").removeprefix("\ufeff").strip(" \t\n")
    if len(text) > max_length:
        fix = "Shorten it, or say where the whole can be found."
        raise TooLargeError(f"{what} is too long: {len(text):,} characters, and the limit is {max_length:,}.", fix)
    without_flags = _FLAG.sub(lambda flag: " " * len(flag[0]), text)
    if forbidden := _FORBIDDEN_CHARACTER.search(without_flags):
        where = f"U+{ord(forbidden[0]):04X} at position {forbidden.start() + 1}"
        raise InputError(f"{what} holds a control, hidden or broken character: {where}.", "Take it out.")
    if all(char.isspace() or unicodedata.category(char) == "Cf" for char in text):
        raise InputError(f"{what} is empty.", "Give some text.")
    refuse_secrets(text, what)
    return text


def checked_line(text: str, what: str, max_length: int = MAX_LINE) -> str:
    """Return a source ref, a title or a name on one line, checked as `checked_text` does. It may be empty."""
    if not text.strip(" \t\r\n"):
        return ""
    return " ".join(checked_text(text, what, max_length).split())
