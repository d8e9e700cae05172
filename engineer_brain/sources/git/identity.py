"""Which authors are the user."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engineer_brain.core.errors import InputError
from engineer_brain.core.records.activity import Commit
from engineer_brain.sources.git.config import Config
from engineer_brain.sources.git.runner import Git

_NO_REPLY = re.compile(r"(?:\d+[+-])?(.+)@users\.noreply\.")


class Person(NamedTuple):
    name: str
    email: str

    @classmethod
    def parse(cls, text: str) -> "Person":
        """Read `Name <address>`."""
        name, _, email = text.partition("<")
        return cls(name.strip(), email.partition(">")[0].strip())

    @classmethod
    def author_of(cls, commit: Commit) -> "Person":
        return cls(commit.name, commit.email)

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>".strip()


class Likeness(NamedTuple):
    """The names and logins by which an author looks like the user."""

    names: tuple[str, ...] = ()
    logins: tuple[str, ...] = ()

    @classmethod
    def of(cls, people: Sequence[Person]) -> "Likeness":
        names = {_letters(person.name) for person in people} - {""}
        logins = {_letters(_login(person) or person.email.partition("@")[0]) for person in people} - {""}
        return cls(tuple(sorted(names)), tuple(sorted(logins | names)))

    def fits(self, person: Person) -> bool:
        return bool(self.logins) and (_letters(person.name) in self.names or _letters(_login(person)) in self.logins)

    def has_login(self, login: str) -> bool:
        return _letters(login) in self.logins


@dataclass(frozen=True)
class UserIdentity:
    """The addresses, names or pattern that stand for the user."""

    words: tuple[str, ...] = ()
    """Whole addresses and whole names, case-folded: `ann@` must not find `joann@`."""
    pattern: re.Pattern[str] | None = None
    likeness: Likeness = Likeness()  # noqa: RUF009 - a tuple
    """Authors who fit it are searched for a tie to the user."""

    @classmethod
    def of(cls, authors: Iterable[str], pattern: str | None = None) -> "UserIdentity":
        """Return the identity of these authors, each an address, a name or `Name <address>`."""
        words = []
        for author in authors:
            word = (Person.parse(author).email or author.strip()).casefold()
            if word and word not in words:
                words.append(word)
        if pattern is None:
            return cls(tuple(words))
        try:
            return cls(tuple(words), re.compile(pattern, re.IGNORECASE))
        except re.error as error:
            message = f"--author-pattern is not a regular expression: {error}."
            raise InputError(message, "Correct it, or give --author an address.") from error

    def __bool__(self) -> bool:
        return bool(self.words or self.pattern)

    def including(self, addresses: Iterable[str]) -> "UserIdentity":
        return replace(self, words=UserIdentity.of([*self.words, *addresses]).words)

    def matches(self, person: Person) -> bool:
        if person.email.casefold() in self.words or person.name.casefold() in self.words:
            return True
        return bool(self.pattern and self.pattern.search(str(person)))

    @property
    def addresses(self) -> list[str]:
        return [word for word in self.words if "@" in word]

    @property
    def shown(self) -> list[str]:
        """The words and the pattern, as a report lists them."""
        if self.pattern:
            return [*self.words, self.pattern.pattern]
        return list(self.words)


class Signatures:
    """Who each `Name <address>` in one repository's commits is, after its mailmap, and which of them are the user."""

    def __init__(self, git: Git, identity: UserIdentity, *, has_mailmap: bool) -> None:
        self.people: dict[bytes, Person] = {}
        self.users: set[bytes] = set()
        self.lookalikes: set[bytes] = set()
        self._git = git
        self._has_mailmap = has_mailmap
        own = [f"<{address}>".encode(errors="replace") for address in identity.addresses]
        self.given = self._apply_mailmap(own)
        """The addresses that the user gave, with the names that the mailmap has for them."""
        self.identity = identity.including(person.email for person in self.given)

    def look_up(self, signatures: set[bytes]) -> None:
        """Add the signatures that are new to `people` and, where either spelling is the user's, to `users`."""
        new = list(signatures - self.people.keys())
        for signature, person in zip(new, self._apply_mailmap(new), strict=True):
            self.people[signature] = person
            if self.identity.matches(person) or self.identity.matches(_parse(signature)):
                self.users.add(signature)
            elif self.identity.likeness.fits(person):
                self.lookalikes.add(signature)

    def is_user(self, person: Person) -> bool:
        return any(self.people[signature] == person for signature in self.users)

    def _apply_mailmap(self, signatures: list[bytes]) -> list[Person]:
        if self._has_mailmap and signatures:
            output = self._git.ask("check-mailmap", "--stdin", stdin=b"\n".join(signatures) + b"\n") or b""
            mapped = output.split(b"\n")[:-1]
            if len(mapped) == len(signatures):
                signatures = mapped
        return [_parse(signature) for signature in signatures]


def _parse(signature: bytes) -> Person:
    return Person.parse(signature.decode(errors="replace"))


def configured_people(configs: Iterable[Config]) -> list[Person]:
    """Return the people that these configurations name, in order. A bot that a tool configured is not the user."""
    people = []
    for config in configs:
        for section in ("user", "author"):
            name = config.get(f"{section}.name") or config.get("user.name", "")
            person = Person(name, config.get(f"{section}.email", ""))
            if person.email and "[bot]" not in str(person) and person not in people:
                people.append(person)
    return people


def display_name(configured: Sequence[Person], mine: Counter[Person]) -> str:
    """Return the name in git's configuration or, if all commits are from other addresses, the one most used."""
    used = {person.email.casefold() for person in mine}
    for person in configured:
        if person.name and (not mine or person.email.casefold() in used):
            return person.name
    for person, _ in mine.most_common():
        if person.name:
            return person.name
    return ""


def _login(person: Person) -> str:
    """Return the login in a code host's no-reply address, or nothing."""
    found = _NO_REPLY.match(person.email)
    return found[1] if found else ""


def _letters(name: str) -> str:
    """Return a name's letters and digits in lower case, so that `Ann Lee` is like `ann.lee`."""
    return "".join(char for char in name.casefold() if char.isalnum())
