"""Tells programs from people, and which commits a coding agent wrote under the user's direction."""

import re
from functools import cache

from engineer_brain.core.records.activity import Commit
from engineer_brain.sources.git.conventions import AUTHOR_SHAPES, AuthorKind, Conventions
from engineer_brain.sources.git.identity import Person, Signatures
from engineer_brain.sources.git.trailers import credited_by, trailers_in

# `annabot` is one, Ann Talbot is not. The last are those that merge for others.
_NAMED_BOT = re.compile(r"[ _-](?i:bot|robot)$|^[a-z]{4,}bot$|\bCI\b|^(?i:bors|homu|zuul|jenkins|gerrit code review)$")


def directed_agent(commit: Commit, signatures: Signatures, conventions: Conventions) -> str | None:
    """Return the name of the agent that wrote a commit which the user co-authored, if they directed it.

    Of several people, the first directed it: hosts name whoever gave the task before those whose suggestions were
    taken. So did a co-author who committed it.
    """
    director = _first_person(commit, signatures)
    if not director or not (commit.committed_by_user or director in signatures.users):
        return None
    name, kind = _author_kind(Person.author_of(commit))
    if kind is None and _is_bot_of(signatures.people[director], commit.name):
        kind = "agent"
    if kind != "agent" or conventions.is_backport(commit):
        return None
    return name or commit.name.removesuffix("[bot]")


def agent_alone(commits: list[Commit]) -> str | None:
    """Return the name of the agent that wrote all of these commits, if they credit nobody else.

    Whoever commits or merges such work is the only person on record for it, and is taken to have directed it. Only
    an agent that is known by name counts: a bot may just keep house.
    """
    names = set()
    for commit in commits:
        name, kind = _author_kind(Person.author_of(commit))
        if kind != "agent" or not name:
            return None
        if any(trailer.kind == "co_author" for _, trailer in trailers_in(f"\n{commit.body}".encode())):
            return None
        names.add(name)
    return names.pop() if len(names) == 1 else None


def is_agent(person: Person) -> bool:
    return _author_kind(person)[1] == "agent"


@cache
def is_program(person: Person) -> bool:
    """Return whether a signature is that of a bot or a coding agent."""
    return _author_kind(person)[1] is not None or _NAMED_BOT.search(person.name) is not None


def _first_person(commit: Commit, signatures: Signatures) -> bytes | None:
    """Return the signature of the first co-author that is no program."""
    for _, trailer in trailers_in(f"\n{commit.body}".encode()):
        if trailer.kind != "co_author":
            continue
        for signature in credited_by(trailer).signatures:
            person = signatures.people.get(signature)
            if person and person.name != commit.name and (signature in signatures.users or not is_program(person)):
                return signature
    return None


@cache
def _author_kind(person: Person) -> tuple[str, AuthorKind | None]:
    """Return the name and kind of the first row of `AUTHOR_SHAPES` that fits. If none does, there is no kind."""
    for name, kind, shape in AUTHOR_SHAPES:
        if re.search(shape, str(person)[:300], re.IGNORECASE):
            return name, kind
    return "", None


def _is_bot_of(person: Person, account: str) -> bool:
    """Return whether an account is named after a person, as `annbot` is after Ann Lee."""
    return account.casefold() == person.name.partition(" ")[0].casefold() + "bot"
