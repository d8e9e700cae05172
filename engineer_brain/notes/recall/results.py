"""What each result shows and cites."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from engineer_brain.core.clock import local_day
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.wording import excerpt, shorten
from engineer_brain.core.workspace import FOLDER
from engineer_brain.notes.mentions import Mention
from engineer_brain.notes.proposals.waiting import WaitingChange
from engineer_brain.notes.recall.ranking import Ranked
from engineer_brain.notes.recall.related import card_phrases, namings
from engineer_brain.notes.recall.reversals import reversal_of
from engineer_brain.notes.recall.sources.proposals import changed_note
from engineer_brain.search.analysis import terms
from engineer_brain.search.document import Document
from engineer_brain.search.finder import Finder
from engineer_brain.search.index import SearchIndex
from engineer_brain.search.period import day_of
from engineer_brain.search.query import SearchQuery
from engineer_brain.search.snippets import WIDTH, Snippet

_MOST_PENDING = 5
_MOST_MENTIONS = 3
_LONGEST_CHANGE = 300
_MOST_FACTS = 8
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class ShownFact:
    name: str
    value: str
    status: str
    date: str | None


@dataclass(frozen=True)
class Reference:
    """Another document, which a result points to."""

    path: str
    title: str
    date: str | None


@dataclass(frozen=True)
class RecallResult:
    path: str
    """A file, from the workspace unless it is mounted; a commit, as REPOSITORY@HASH; or a team's memory, as KEY#ID."""
    title: str
    snippet: str
    score: float
    kind: str
    status: str
    """A note: active, draft, superseded or expired. A captured line may be closed. A commit: landed or in_flight."""
    date: str | None
    line: int | None = None
    source: str | None = None
    superseded_by: str | None = None
    facts: list[ShownFact] = field(default_factory=list)
    origin: str = "notes"
    """`notes`, `commits`, or the name of a mount or of the team."""
    until: str | None = None
    """The last day on which it holds."""
    reversed_by: Reference | None = None
    """A later decision on the same subject, which seems to reverse this one."""
    via: Reference | None = None
    """The result that is linked with this one, if that is why it is shown."""
    pending: list[WaitingChange] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


@dataclass(frozen=True)
class ResultWriter:
    """Makes the results of one search."""

    index: SearchIndex
    finder: Finder
    query: SearchQuery
    waiting: Mapping[str, list[WaitingChange]]
    today: date
    width: int = WIDTH

    def result(self, ranked: Ranked) -> RecallResult:
        document = ranked.document
        details = document.details
        title = shorten(document.title, _LONGEST_TITLE)
        snippet = self.finder.snippet(document, self.width)
        is_commit = "commit" in details
        return RecallResult(
            path=path_of(document),
            title=title,
            snippet=snippet.text or title,
            score=round(ranked.score, 4),
            kind=document.kind,
            status="expired" if ranked.is_expired else details.get("status", "active"),
            date=local_day(document.moment).isoformat() if is_commit else details.get("date"),
            line=details["line"] + snippet.cited if "line" in details else None,
            source=details.get("source"),
            superseded_by=details.get("superseded_by"),
            facts=_facts_to_show(document, snippet),
            origin=details.get("origin", "commits" if is_commit else "notes"),
            until=day_of(document.expires).isoformat() if document.expires else None,
            reversed_by=_reference(ranked.reversed_by) if ranked.reversed_by else None,
            via=_reference(ranked.via) if ranked.via else None,
            pending=self._pending(document),
            mentions=self._mentions(ranked),
        )

    def _pending(self, document: Document) -> list[WaitingChange]:
        """Return the changes that wait for a document. Of BRAIN.md's, a section has those that replace its words."""
        details = document.details
        changes = [] if "origin" in details else self.waiting.get(details.get("file", ""), [])
        if "proposal" in details:
            changes = [change for change in changes if change.id == details["proposal"]]
        elif changes and not changed_note(self.index, details["file"]):
            changes = [change for change in changes if change.before and change.before in document.text]
        shown = []
        for change in changes[-_MOST_PENDING:]:
            before = shorten(change.before, _LONGEST_CHANGE)
            shown.append(replace(change, before=before, after=shorten(change.after, _LONGEST_CHANGE)))
        return shown

    def _mentions(self, ranked: Ranked) -> list[Mention]:
        """Return what other notes say of a person or project that the question names, the nearest to it first."""
        names = card_phrases(ranked.document)
        if not any(f" {name} " in f" {' '.join(terms(self.query.text))} " for name in names):
            return []
        weights = self.finder.weights.terms
        other_terms = weights.keys() - " ".join(names).split()
        found = list(namings(self.index, ranked.id, ranked.document))
        found.sort(key=lambda naming: -sum(weights[term] for term in other_terms.intersection(terms(naming.text))))
        mentions = []
        for naming in found:
            other = naming.document
            if other.has_expired(self.today) or reversal_of(self.index, other, self.today):
                continue
            line = other.details.get("line", 1) + naming.line
            mentions.append(Mention(path_of(other), shorten(other.title, _LONGEST_TITLE), line, naming.text))
            if len(mentions) == _MOST_MENTIONS:
                break
        return mentions


def path_of(document: Document) -> str:
    """Return what a result cites. A source whose files are not in the workspace's folder gives its own `path`."""
    details = document.details
    if "commit" in details:
        return f"{details['repo']}@{details['commit'][:9]}"
    return replace_surrogates(details.get("path") or f"{FOLDER}/{details['file']}")


def _reference(document: Document) -> Reference:
    return Reference(path_of(document), shorten(document.title, _LONGEST_TITLE), document.details.get("date"))


def _facts_to_show(document: Document, snippet: Snippet) -> list[ShownFact]:
    """Return the rows of the snippet's facts that are not simply accepted, and then all that is contested."""
    rows = document.details.get("facts", ())
    unsettled_names = {row["name"] for row in rows if row["status"] != "accepted"}
    snippet_names = {row["name"] for row in rows if row["index"] in snippet.lines}
    shown_names = snippet_names & unsettled_names
    about_snippet = []
    contested = []
    for row in rows:
        if row["name"] in shown_names:
            if row["status"] != "superseded" or row["index"] in snippet.lines:
                about_snippet.append(row)
        elif row["status"] == "contested":
            contested.append(row)
    facts = []
    for row in (about_snippet + contested)[:_MOST_FACTS]:
        facts.append(ShownFact(row["name"], excerpt(row["value"], _LONGEST_TITLE), row["status"], row["date"]))
    return facts
