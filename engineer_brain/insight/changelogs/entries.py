"""Finds the changelog entry that tells of a change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal, get_args

from engineer_brain.core.clock import local_day
from engineer_brain.core.records.activity import Repo, Tag
from engineer_brain.core.text.commit_messages import read_version, split_number
from engineer_brain.core.text.markdown import plain_text
from engineer_brain.core.text.wording import shorten
from engineer_brain.insight.changelogs.items import Item, split_items, version_in
from engineer_brain.insight.changelogs.paragraphs import TAG, as_markdown, linked_projects, own_words, references_in
from engineer_brain.insight.changes.change import Change

Rank = Literal["highlight", "breaking", "feature", "fix", "other"]

_RANK_WORDS: dict[Rank, re.Pattern[str]] = {
    "highlight": re.compile(r"highlight|headline|^(?:major|notable) (?:new |change|feature)", re.I),
    "breaking": re.compile(r"(?<!non-)breaking|incompatib|^remov(?:ed|als?)$|!:", re.I),
    "fix": re.compile(r"\b(?:bug ?)?fix(?:e[sd])?\b|\bbugs\b|security", re.I),
    "feature": re.compile(r"\bfeat(?:ures?)?\b|^add(?:ed|itions)?\b|^new\b|enhancement|stabili[sz]ation", re.I),
}
_NOT_ABOUT_CHANGES = re.compile(r"contributors|known (?:bugs|issues)|^planned\b", re.I)
_FRAGMENT = re.compile(r"(?:^|/)(\d+)\.([a-z]+)(?:\.\d+)?\.\w+$")
"""A file that holds one entry, and is named for its number and kind, as towncrier's `12.added.md` is."""
_ABOUT_THE_CHANGELOG = re.compile(r"\b(?:changelog|release.notes)\b", re.I)
_ISO_DATE = re.compile(r"\b20\d\d-\d\d-\d\d\b")
_FILLER_WORDS = "a an and are as at be by for from in is it its now of on or that the this to when with"
_FILLERS = frozenset(_FILLER_WORDS.split())
_REVERSING_WORDS = frozenset({"no", "not", "never", "revert", "don", "without"})
_MAX_TEXT_LENGTH = 500
_MIN_EXPLANATION_WORDS = 8
_MIN_TITLE_WORDS = 3
_MIN_TITLE_LIKENESS = 0.75
_MIN_ISSUE_OVERLAP = 0.3


@dataclass(frozen=True)
class ChangelogEntry:
    """What a project's changelog says of a change."""

    text: str
    """Plain words. The only markup is `code`."""
    path: str
    heading: str
    """That of its section or, where it has none, of its release."""
    rank: Rank
    version: str | None = None


class Changelogs:
    """The changelogs of a workspace's repositories."""

    def __init__(self) -> None:
        self._by_repo: dict[str, _RepoChangelogs] = {}

    def add(self, repo: Repo, files: Iterable[tuple[str, str]], tags: Iterable[Tag] = ()) -> None:
        """Add a repository's changelogs, each a path and a text. Its tags date the releases that they name."""
        self._by_repo[repo.name] = _RepoChangelogs(repo, list(files), list(tags))

    def entry_for(self, change: Change) -> ChangelogEntry | None:
        """Return the entry that tells of the change, or None."""
        changelogs = self._by_repo.get(change.repo)
        if not changelogs or change.kind == "release":
            return None
        candidate = changelogs.find(change)
        return candidate.to_entry() if candidate else None


@dataclass(eq=False)
class _Candidate:
    """An item of a changelog, with what it takes to match it."""

    path: str
    item: Item
    references: set[str]
    released: date | None

    @cached_property
    def opening(self) -> str:
        """Its first paragraph, as Markdown."""
        return as_markdown(self.item.paragraphs[0])

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(own_words(self.opening))

    @cached_property
    def rank(self) -> Rank:
        """The best rank that its tag or a heading gives. With neither, its first word may tell."""
        labels = list(self.item.headings)
        if tag := TAG.match(self.opening):
            labels.append(tag[0].strip("[]*: ") + ("!:" if "!:" in tag[0] else ""))
        ranks = [_rank_of(label) for label in labels or self.opening.split()[:1]]
        return min(ranks, key=get_args(Rank).index, default="other")

    def to_entry(self) -> ChangelogEntry:
        item = self.item
        heading = item.headings[-1] if item.headings else item.release
        return ChangelogEntry(
            _first_sentences(self._text()), self.path, _plain(heading), self.rank, version_in(item.release)
        )

    def _text(self) -> str:
        """Return its first paragraph and, if that is only a title, the explanation below it."""
        title = _plain(self.item.paragraphs[0])
        if title.endswith((".", ":", "!")):
            return title.rstrip(":")
        below = self.item.paragraphs[1:]
        if not below and len(self.item.children) == 1:
            below = self.item.children[0].paragraphs
        explanation = _plain(below[0]) if below else ""
        if len(explanation.split()) < _MIN_EXPLANATION_WORDS or explanation.endswith(":"):
            return title
        return f"{title}. {explanation}"


class _RepoChangelogs:
    """One repository's changelogs. They are parsed when a change is first looked up."""

    def __init__(self, repo: Repo, files: list[tuple[str, str]], tags: list[Tag]) -> None:
        self._repo = repo
        self._files = files
        self._release_days: dict[str, date] = {}
        for tag in sorted(tags, key=lambda tag: tag.created):  # of several packages' 1.0, the last one rules out least
            if version := read_version(tag.name):
                self._release_days[version.number] = local_day(tag.created)

    def find(self, change: Change) -> _Candidate | None:
        """Return the item that names the change's pull request or commit, else its issue, else repeats its title."""
        title = _words(change.title)
        citing_it = self._citing(_own_references(change), change)
        if citing_it:
            return _best(citing_it, title)
        if _ABOUT_THE_CHANGELOG.search(change.title):
            return None  # it cites the issues of the entries that it writes
        # Other work may cite the same issue, so here the words must agree too.
        citing_issue = self._citing(change.tickets, change)
        related = [candidate for candidate in citing_issue if _overlap(title, candidate) >= _MIN_ISSUE_OVERLAP]
        if related:
            return _best(related, title)
        return self._with_same_title(change)

    def _citing(self, references: Iterable[str], change: Change) -> list[_Candidate]:
        citing: list[_Candidate] = []
        for reference in references:
            citing += self._by_reference.get(reference, ())
        return [candidate for candidate in citing if candidate.words and _could_tell_of(candidate, change)]

    def _with_same_title(self, change: Change) -> _Candidate | None:
        """Return the item that nearly repeats the change's title. Of several, it is the one released first."""
        titles = []
        # Without its scope, "lib: fix typos" would match "examples: fix typos".
        if change.declared or not change.scope or not change.lead:
            titles.append(_words(change.title))
        if change.lead:
            titles.append(_words(split_number(change.lead.subject)[0]))
        # For a pull request, an item with another number tells of other work, however alike their words are.
        candidates = self._unnumbered if change.number else self._candidates
        alike = []
        for title in dict.fromkeys(titles):
            if len(title) < _MIN_TITLE_WORDS:
                continue
            for candidate in candidates:
                if _is_near_copy(title, candidate.words) and _could_tell_of(candidate, change):
                    alike.append(candidate)
        return min(alike, key=lambda candidate: candidate.released or date.max, default=None)

    @cached_property
    def _by_reference(self) -> dict[str, list[_Candidate]]:
        index = defaultdict(list)
        for candidate in self._candidates:
            for reference in candidate.references:
                index[reference].append(candidate)
        return index

    @cached_property
    def _unnumbered(self) -> list[_Candidate]:
        return [candidate for candidate in self._candidates if not _has_number(candidate.references)]

    @cached_property
    def _candidates(self) -> list[_Candidate]:
        candidates = []
        for path, text in self._files:
            items = split_items(text)
            if items and (fragment := _FRAGMENT.search(path)):
                item = Item(items[0].paragraphs, "", (fragment[2].capitalize(),))
                candidates.append(_Candidate(path, item, {f"#{fragment[1]}"}, None))
                continue
            projects = self._own_projects(text, len(items))
            for item in items:
                if not any(map(_NOT_ABOUT_CHANGES.search, item.headings)):
                    references = _references_of(item, projects)
                    candidates.append(_Candidate(path, item, references, self._release_day(item.release)))
        return candidates

    def _own_projects(self, text: str, item_count: int) -> set[str]:
        """Return the names that stand for this repository in links. One that most items link to is an earlier name."""
        names = {name.rpartition("/")[2].lower() for name in (self._repo.name, self._repo.web_url or self._repo.name)}
        for name, links in Counter(linked_projects(text)).most_common(1):
            if links >= max(3, item_count / 2):
                names.add(name)
        return names

    def _release_day(self, heading: str) -> date | None:
        """Return when a release came out: by its tag, or else by the date in its heading."""
        if day := self._release_days.get(version_in(heading) or ""):
            return day
        written = _ISO_DATE.search(heading)
        try:
            return date.fromisoformat(written[0]) if written else None
        except ValueError:
            return None


def _references_of(item: Item, own_projects: set[str]) -> set[str]:
    """Return an item's references. After the first paragraph with a number, the rest only give background."""
    others: set[str] = set()
    for paragraph in item.paragraphs:
        references = references_in(as_markdown(paragraph), own_projects)
        if _has_number(references):
            return references
        others |= references
    return others


def _has_number(references: set[str]) -> bool:
    return any(reference.startswith(("#", "!")) for reference in references)


def _own_references(change: Change) -> list[str]:
    """Return the ways to name the change itself. On GitLab, `#12` is an issue, and not the merge request 12."""
    references = [commit.hash[:7] for commit in change.commits]
    references += [commit.merge.hash[:7] for commit in change.commits if commit.merge]
    if change.number:
        references.append(f"!{change.number}")
        if "/merge_requests/" not in (change.url or ""):
            references.append(f"#{change.number}")
    return references


def _could_tell_of(candidate: _Candidate, change: Change) -> bool:
    """Return whether the item's release came after the work began. A day is allowed for time zones."""
    return candidate.released is None or candidate.released >= local_day(change.started) - timedelta(days=1)


def _best(candidates: list[_Candidate], title: frozenset[str]) -> _Candidate:
    """Return the best ranked of the items that are about as close to the title as any."""
    closest = max(_overlap(title, candidate) for candidate in candidates)
    close = [candidate for candidate in candidates if _overlap(title, candidate) >= closest * _MIN_TITLE_LIKENESS]
    return min(close, key=lambda candidate: (get_args(Rank).index(candidate.rank), -_overlap(title, candidate)))


def _overlap(title: frozenset[str], candidate: _Candidate) -> float:
    """Return the share of the title's words that the item has."""
    return len(title & candidate.words) / max(1, len(title))


def _is_near_copy(title: frozenset[str], words: frozenset[str]) -> bool:
    """Return whether one has all the words of the other, and few more. No number or negation may be among those."""
    if not (title <= words or words <= title):
        return False
    extra = title ^ words
    if extra & _REVERSING_WORDS or any(word.isdigit() for word in extra):
        return False
    return len(title & words) >= _MIN_TITLE_LIKENESS * len(title | words)


def _rank_of(label: str) -> Rank:
    for rank, words in _RANK_WORDS.items():
        if words.search(label):
            return rank
    return "other"


def _words(text: str) -> frozenset[str]:
    """Return the words that carry a text's meaning, cut so that "Added" and "adds" are the same."""
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _FILLERS
    return frozenset(re.sub(r"(?<=...)(?:ing|ed|es|(?<!s)s|e)$", "", word) for word in words)


def _first_sentences(text: str) -> str:
    """Return as many whole sentences as the limit on an entry's length allows or, failing that, as many words."""
    if len(text) <= _MAX_TEXT_LENGTH:
        return text
    sentences, stop, _ = text[:_MAX_TEXT_LENGTH].rpartition(". ")
    return f"{sentences}." if stop else shorten(text, _MAX_TEXT_LENGTH)


def _plain(paragraph: str) -> str:
    return plain_text(own_words(as_markdown(paragraph)))
