"""Finds credentials in text that is about to be stored or shared. No message ever holds the value.

Each pattern starts at a fixed word or at the edge of a run of characters, and never backtracks far, so the time is
linear in the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.wording import listing

TOKENS = {
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a team-brain key or invite": r"tb[ki]_[0-9a-f]{24,}",
    "an engineer-brain token": r"ebt_[0-9a-f]{24,}",
    "a GitLab token": r"gl(?:pat|dt|rt|ptt|oas)-[\w-]{20,}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{18,}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20,}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{24,}",
    "an Anthropic key": r"sk-ant-[a-z]+\d\d-[\w-]{24,}",
    "an OpenAI key": r"sk-(?:proj|svcacct|admin)-[\w-]{32,}|sk-[A-Za-z0-9]{32,}",
    "a Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}",
    "an Atlassian token": r"ATATT3[\w=-]{40,}",
    "a Linear key": r"lin_(?:api|oauth)_[A-Za-z0-9]{32,}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
    "a PyPI token": r"pypi-AgE[\w-]{40,}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34,}",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a Vault token": r"hv[sb]\.[\w-]{24,}",
    "a DigitalOcean token": r"do[opr]_v1_[a-f0-9]{64}",
    "a Docker token": r"dckr_pat_[\w-]{24,}",
    "an age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "a JSON web token": r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}",
}
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)(?P<value>[A-Za-z0-9+/]{40}[A-Za-z0-9+/]*)"
)
_URL = r"://(?P<user>[^\s:/@]{0,200}+):(?P<value>[^\s/@]{1,200}+)@[\w\[]"
_HEADER = r"(?i:\b(?:bearer|authorization:[ \t]{0,9}(?:basic|token)))[ \t]{1,9}(?P<value>[\w.~+/=-]{16,})"
_ASSIGNMENT = (
    r"(?i:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])pass(?=[\"']?[ \t]?=)|_pwd)"
    r"|secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption|master)[ _-]?key)"
    r"(?:_(?i:base|value|prod|production))?[\"'`*]{0,3}[ \t]{0,40}(?::=|=>|[=:|]|\bis\b:?)\*{0,2}[ \t]{0,40}[\"'`]?"
    r"(?P<value>[^\s\"'`,;|]{8,200})"
)
_PLACEHOLDER = (
    r"(?i)example|sample|dummy|fake|placeholder|redacted|changeme|your|x{4}|\*{3}|\.{3}|…|0{8}|12345678|abcdefgh"
)
_REFERENCE = r"[$%<{\[(~/]|\.\.?/|\w+://|arn:|[\w.]+[(\[<{]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]+\d{0,3})+$"
_VARIABLE = r"\$\{[\w.]{1,100}+(?::[-=?+]?|[-=?+])(?P<default>[^{}\n]{0,200}+)\}"
_JARGON = r"(?i)argon2|bcrypt|pbkdf2|sha-?\d|md5|base64|oauth|utf-?8|aes-?\d|1password|auth0"
_HARMLESS_TOKEN = r"(?i)(?:page|next|idempotency|continuation|cancel\w*|sync|fencing|lock|resume)[ _-]?token"
_HASH_OR_UUID = r"[0-9a-f]{40}|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_STOCK_PASSWORD = r"(?i)(?:my|db|the|test)?[_-]?(?:p[a@]ss(?:w[o0]r?d)?|pwd?|secret|token|test|admin|root|dev|bar)\d*"


@dataclass(frozen=True)
class FoundSecret:
    kind: str
    """What it looks like, such as "a GitHub token"."""
    line: int
    """The line that it is on, from 1."""


class _Candidate(NamedTuple):
    start: int
    kind: str
    value: str


def find_secrets(text: str, *, known: str = "") -> list[FoundSecret]:
    """Return the secrets in `text`, in order and at most one to a line. Any that `known` holds too is passed over."""
    known_values = secret_values(known)
    by_line: dict[int, FoundSecret] = {}
    line = 1
    position = 0
    for secret in sorted(_scan(text), key=lambda secret: secret.start):
        line += text.count("\n", position, secret.start)
        position = secret.start
        if secret.value not in known_values:
            by_line.setdefault(line, FoundSecret(secret.kind, line))
    return list(by_line.values())


def secret_values(text: str) -> set[str]:
    """Return the secrets themselves, for masking them. Never show or store one."""
    return {secret.value for secret in _scan(text)}


def refuse_secrets(text: str, what: str, *, known: str = "") -> None:
    """Raise `RefusedError` if `text` holds a secret. `what` starts the message: "The note"."""
    secrets = find_secrets(text, known=known)
    if not secrets:
        return
    if "\n" in text.strip():
        kinds = listing(f"{secret.kind} (line {secret.line})" for secret in secrets)
    else:
        kinds = listing(secret.kind for secret in secrets)
    fix = "Take the secret out, or say where it is kept. If it is real and others have seen it, replace it."
    raise RefusedError(f"{what} holds what looks like {kinds}, so nothing was saved.", fix)


def _scan(text: str) -> Iterator[_Candidate]:
    """Yield every secret, the surer kinds first."""
    if not text:
        return
    yield from _vendor_tokens(text)
    for found in re.finditer(_PRIVATE_KEY, text):
        yield _Candidate(found.start(), "a private key", found["value"])
    text = re.sub(_VARIABLE, _mask_variable, text)
    for found in re.finditer(_URL, text):
        if _is_url_password(found["value"], found["user"]):
            yield _Candidate(found.start(), "a password in a URL", found["value"])
    for found in re.finditer(_HEADER, text):
        value = found["value"].rstrip(".")
        if _is_random(value, 16):
            yield _Candidate(found.start("value"), "an authorization header", value)
    yield from _assigned_secrets(text)


def _mask_variable(variable: re.Match[str]) -> str:
    """Return a placeholder of the same length for `${NAME:-default}` and its kin, unless the default looks real."""
    if _is_random(variable["default"], 16):
        return variable[0]
    return "x" * len(variable[0])


@cache
def _token_pattern() -> re.Pattern[str]:
    """Return one pattern with a group for each of `TOKENS`."""
    return re.compile(r"(?<![\w-])(?:" + "|".join(f"({shape})" for shape in TOKENS.values()) + ")", re.ASCII)


def _vendor_tokens(text: str) -> Iterator[_Candidate]:
    kinds = list(TOKENS)
    for found in _token_pattern().finditer(text):
        token = found[0]
        is_example = re.search(r"EXAMPLE|[xX]{8}|(?i:your[_-])", token) or len(set(token[-16:])) <= 4
        if not is_example:
            yield _Candidate(found.start(), kinds[(found.lastindex or 1) - 1], token)


def _assigned_secrets(text: str) -> Iterator[_Candidate]:
    """Yield the values that follow a word such as `password =` or `token:`, and look real."""
    for found in re.finditer(_ASSIGNMENT, text):
        start = found.start("value")
        value = found["value"].rstrip(".)]}*")
        before = text[max(found.start() - 16, 0) : start]
        is_id_in_prose = re.search(r"\w (?:token|secret)(?::| is) ", before) and re.fullmatch(_HASH_OR_UUID, value)
        if is_id_in_prose or re.search(_HARMLESS_TOKEN, before):
            continue
        if found["password"]:
            if _is_password(value):
                yield _Candidate(start, "a password", value)
        elif _is_random(value, 16):
            yield _Candidate(start, "a key or token", value)


def _is_placeholder(value: str) -> bool:
    """Return whether `value` only stands for a secret: it is a sample, a variable, a call or a path."""
    return bool(re.search(_PLACEHOLDER, value) or re.match(_REFERENCE, value))


def _is_url_password(value: str, user: str) -> bool:
    if value == user or re.fullmatch(_STOCK_PASSWORD, value) or re.fullmatch(r"[A-Z_]+|x-oauth-basic|.{1,3}", value):
        return False
    return not _is_placeholder(value)


def _is_password(value: str) -> bool:
    """Return whether `value` has a mix of characters that no word or name has.

    People choose passwords, so less is asked than of a token.
    """
    if len(value) < 8 or not value.isascii() or _is_placeholder(value) or re.fullmatch(_STOCK_PASSWORD, value):
        return False
    if re.search(_JARGON, value):
        return False
    has_digit = re.search(r"\d", value)
    if has_digit and re.search("[a-z]", value) and re.search("[A-Z]", value) and not re.search("[-/]", value):
        return True
    if has_digit and re.search("[A-Za-z]", value) and re.search("[!@#$%^&*?]", value):
        return True
    return _is_random(value, 10)


def _is_random(value: str, shortest: int) -> bool:
    """Return whether `value` looks generated.

    Words and names keep to one class of character for long runs. Generated values keep changing class.
    """
    if len(value) < shortest or not value.isascii() or len(set(value)) < 8 or _is_placeholder(value):
        return False
    classes = [_character_class(char) for char in value if char.isalnum()]
    if "a" not in classes and "A" not in classes:
        return False
    changes = 0
    for left, right in pairwise(classes):
        if left != right and (left, right) != ("A", "a"):  # a capital starts a word
            changes += 1
    least_share = 0.22 if "0" in classes else 0.25
    return changes >= max(3, len(classes) * least_share)


def _character_class(char: str) -> str:
    if char.isdigit():
        return "0"
    return "A" if char.isupper() else "a"
