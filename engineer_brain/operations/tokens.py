"""`token new`, `token list` and `token revoke`: what assistants and bots open `serve` with."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from engineer_brain.connections.issued import new_credential, sha256_hex
from engineer_brain.connections.tokens import SCOPES, StoredToken, editing_tokens, read_tokens
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.wording import did_you_mean, excerpt, listing
from engineer_brain.operations.parameters import Argument, Option

_PREFIX = "ebt_"
_DEFAULT_SCOPES = ("read", "capture")
_NAME = re.compile(r"\w[\w .-]{0,63}")

Name = Annotated[str, Argument("NAME", help="What holds the token, such as phone.")]


@dataclass(frozen=True)
class Token:
    name: str
    scopes: list[str]
    created: str


@dataclass(frozen=True)
class NewToken(Token):
    token: str = field(repr=False)
    """It is shown this once."""
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class TokenList:
    tokens: list[Token]
    revoked: str | None = None
    """The name of the token that was just revoked."""
    warnings: list[Notice] = field(default_factory=list)


def new_token(
    _: object,
    name: Name,
    scopes: Annotated[
        list[str] | None,
        Option("--scope", metavar="SCOPE", help="read, capture or propose. Repeatable. By default, the first two."),
    ] = None,
) -> NewToken:
    """Make a token, and store its hash."""
    name = name.strip()
    if not _NAME.fullmatch(name):
        fix = "Use up to 64 letters, digits, spaces and . - _"
        raise InputError(f"'{excerpt(name, 70)}' cannot be a token's name.", fix)
    secret = new_credential(_PREFIX)
    token = StoredToken(name, _checked_scopes(scopes), date.today().isoformat(), sha256_hex(secret))
    with editing_tokens() as tokens:
        if any(other.name == name for other in tokens):
            raise RefusedError(f"There is a token named {name} already.", "Choose another name, or revoke that one.")
        tokens.append(token)
    return NewToken(name, token.scopes, token.created, secret)


def list_tokens(_: object) -> TokenList:
    return TokenList(_without_hashes(read_tokens()))


def revoke_token(_: object, name: Name) -> TokenList:
    """Delete a token, and return those that remain. A running server refuses it from the next request on."""
    with editing_tokens() as tokens:
        names = [token.name for token in tokens]
        if name not in names:
            fix = f"{did_you_mean(name, names)}`engineer-brain token list` shows the names."
            raise InputError("There is no token of that name.", fix)  # what was typed may be the token itself
        del tokens[names.index(name)]
    return TokenList(_without_hashes(tokens), revoked=name)


def _checked_scopes(given: list[str] | None) -> list[str]:
    if not given:
        return list(_DEFAULT_SCOPES)
    wanted = [word.strip() for word in ",".join(given).split(",")]
    for scope in wanted:
        if scope not in SCOPES:
            raise InputError(f"There is no scope '{excerpt(scope, 40)}'.", f"The scopes are {listing(SCOPES)}.")
    if "propose" in wanted and "read" not in wanted:
        raise InputError("`propose` needs `read`, since a proposal quotes the note it changes.", "Add --scope read.")
    return [scope for scope in SCOPES if scope in wanted]


def _without_hashes(tokens: list[StoredToken]) -> list[Token]:
    return [Token(token.name, token.scopes, token.created) for token in tokens]
