"""Finds card numbers and national identity numbers, by their shapes and checksums. No result holds the number."""

import re
from collections.abc import Callable, Iterator

from engineer_brain.core.text.secret_scan import FoundSecret

_MANY_DIGITS = re.compile(r"[0-9][0-9 .-]{4,}[0-9]")
_CARD = (
    r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35\d\d|6011|6[245]\d\d)(?P<gap>[ -]?)\d{4}(?P=gap)\d{4}(?P=gap)\d{4}"
    r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5}"
)
_TEST_CARD = re.compile(r"(\d)\1{4}|(\d\d)\2{3}|^(?:378282246310005|371449635398431|4000056655665556)$")
"""Payment providers publish these for their sandboxes."""
_DNI_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"


def _passes_luhn(number: str) -> bool:
    total = 0
    for position, digit in enumerate(map(int, reversed(number))):
        total += sum(divmod(digit * 2, 10)) if position % 2 else digit
    return total % 10 == 0


def _is_card(number: str) -> bool:
    return _passes_luhn(number) and not _TEST_CARD.search(number)


def _is_cpf(number: str) -> bool:
    for length in (9, 10):
        total = sum(int(digit) * (length + 1 - position) for position, digit in enumerate(number[:length]))
        if total * 10 % 11 % 10 != int(number[length]):
            return False
    return len(set(number)) > 1


def _is_dni(number: str) -> bool:
    digits = number[:-1].translate(str.maketrans("XYZ", "012"))
    return _DNI_LETTERS[int(digits) % 23] == number[-1]


def _is_nir(number: str) -> bool:
    return 97 - int(number[:13]) % 97 == int(number[13:])


def _is_chinese_id(number: str) -> bool:
    total = sum(int(digit) * 2 ** (17 - position) for position, digit in enumerate(number[:17]))
    return "10X98765432"[total % 11] == number[17]


def _is_no_sample(number: str) -> bool:
    return "123456" not in number


# What has no checksum, or a weak one and a common shape, counts only on a line that names it.
_NUMBERS: tuple[tuple[str, str, Callable[[str], bool], str], ...] = (
    ("a card number", _CARD, _is_card, ""),
    ("a US Social Security number", r"(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}", _is_no_sample, ""),
    ("a US Social Security number", r"(?!000|666|9)\d{3} ?\d\d ?\d{4}", _is_no_sample, r"\bssn\b|social security"),
    ("a UK National Insurance number", r"[A-Z]{2}(?: ?\d\d){3} ?[A-D]", _is_no_sample, r"\bni(?:no)?\b|insurance"),
    ("a Canadian Social Insurance number", r"\d{3}[ -]?\d{3}[ -]?\d{3}", _passes_luhn, r"(?-i:\bSIN\b)|insurance"),
    ("a Swedish identity number", r"\d\d[01]\d[0-3]\d-\d{4}", _passes_luhn, r"personnummer|\bpnr\b"),
    ("a Brazilian CPF", r"\d{3}\.\d{3}\.\d{3}-\d\d", _is_cpf, ""),
    ("a Spanish identity number", r"[\dXYZ]\d{7}-?[A-Z]", _is_dni, r"\b(?:dni|nie|nif)\b"),
    ("a French social security number", r"[12](?: \d\d){3}(?: \d{3}){2} \d\d", _is_nir, ""),
    ("a Chinese identity number", r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]", _is_chinese_id, ""),
)


def find_personal_numbers(text: str) -> Iterator[FoundSecret]:
    """Yield the kind of the first such number on each line."""
    if not _MANY_DIGITS.search(text):
        return
    for number, line in enumerate(text.split("\n"), 1):
        if _MANY_DIGITS.search(line) and (kind := _kind_in(line)):
            yield FoundSecret(kind, number)


def _kind_in(line: str) -> str | None:
    for kind, shape, is_valid, name in _NUMBERS:
        # Part of an address, an identifier or a longer number is none.
        for found in re.finditer(rf"(?<![\w/#-])(?<!\d[.,])(?:{shape})(?![\w/-]|\.\d)", line, re.ASCII):
            if is_valid(re.sub(r"[ .-]", "", found[0])) and re.search(name, line, re.IGNORECASE):
                return kind
    return None
