"""What the sample team did, read from `samples/`. Days count workdays back: 1 is the last one before today."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Literal

PEOPLE = {
    "sam": ("Sam Sample", "sam@example.com"),
    "robin": ("Robin Example", "robin@example.com"),
    "alex": ("Alex Placeholder", "alex@example.com"),
    "kim": ("Kim Specimen", "kim@example.com"),
}
ME = "sam"


@dataclass(frozen=True)
class SampleWork:
    """One pull request, or commits pushed straight to main."""

    day: int
    commits: list[list[str]]
    """Each commit is a subject, then the files that it touches."""
    by: str = ME
    branch: str = ""
    description: str = ""
    """Why it was done: the body of its first commit."""
    size: int = 1
    """How many times as many lines it writes as routine work does."""
    merged: bool = True
    ticket: int = 0
    co_author: str = ""
    tag: str = ""
    uncommitted: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The subject of its first commit."""
        return self.commits[0][0]

    @property
    def branch_name(self) -> str:
        if self.branch:
            return self.branch
        long_words = re.findall(r"\w{4,}", self.title.lower())
        return "-".join([self.by, *long_words[:4]])


@dataclass(frozen=True)
class SampleArea:
    """Routine work: every subject can be said of every topic, and no pair is used twice."""

    days: list[int]
    """The first day and the last."""
    sam: int
    """How many commits are Sam's."""
    others: int
    """How many are the colleagues'."""
    files: list[str]
    topics: dict[str, str]
    """Each topic's name in paths and scopes -> its name in a sentence."""
    subjects: list[str]

    def invent_work(self, generator: random.Random) -> Iterator[SampleWork]:
        first, last = self.days
        colleagues = [person for person in PEOPLE if person != ME]
        authors = [ME] * self.sam + generator.choices(colleagues, k=self.others)
        pairs = generator.sample(list(product(self.subjects, self.topics)), len(authors))
        for author, (subject, place) in zip(authors, pairs, strict=True):
            day = generator.randint(last, first)
            days_in = first - day
            words = {"place": place, "topic": self.topics[place], "number": days_in + 1}
            commit = [text.format_map(words) for text in (subject, *self.files)]
            has_ticket = generator.random() < 0.4
            yield SampleWork(day, [commit], author, ticket=days_in + 20 if has_ticket else 0)


@dataclass(frozen=True)
class SampleHistory:
    """All that happened in one sample repository."""

    name: str
    about: str
    merges: Literal["squash", "merge", "direct"]
    ticket_key: str
    first_day: int
    work: list[SampleWork]
    """The scripted and the routine work, oldest first."""


def load_histories() -> list[SampleHistory]:
    files = sorted(Path(__file__).with_name("samples").glob("*.toml"))
    return [_make_history(file.stem, tomllib.loads(file.read_text(encoding="utf-8"))) for file in files]


def _make_history(name: str, values: dict[str, Any]) -> SampleHistory:
    generator = random.Random(name)
    routine: list[SampleWork] = []
    for area in values.pop("areas"):
        routine += SampleArea(**area).invent_work(generator)
    scripted = [SampleWork(**work) for work in values.pop("work")]
    return SampleHistory(name, work=sorted(routine + scripted, key=lambda work: -work.day), **values)
