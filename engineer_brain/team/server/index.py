"""Keeps memories findable. Both engines index the terms that `search` makes, so both find the same.

A token is a term behind its initiative's id. Each initiative so has its own lists in the full-text index, and with its
own counts in `terms`, no other memory bears on its ranking.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from sqlalchemy import and_, delete, select

from engineer_brain.search.analysis import VERSION, folded_pieces
from engineer_brain.search.document import Document, DocumentTerms, analyse
from engineer_brain.search.query import Phrase, SearchQuery
from engineer_brain.search.scoring import may_be_misspelt
from engineer_brain.team.server import initiatives
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.models import InitiativeRow, MemoryRow, TermRow, VectorRow
from engineer_brain.team.server.problems import ApiError, log
from engineer_brain.team.server.scope import TeamScope, team_scope

REPEATS = (3, 2)
"""A term that a memory holds at least so many times gets a further token."""

_BATCH_SIZE = 200
_SMALL_INITIATIVE = 1000
"""Beyond so many memories, a typo is looked up only among the words that start with one of its first two letters."""
_MAX_WORDS = 20_000
_MAX_COMPLETIONS = 10

_TermKey = tuple[bool, str]
"""The `is_stem` and `text` of a row in `terms`."""


def search_token(initiative: InitiativeRow, term: str, times: int = 1) -> str:
    """Return the token of the memories that have `term` at least so many times: once, or any of `REPEATS`."""
    return f"{initiative.id}x{times}{term}"


def parse_terms(terms: str) -> DocumentTerms:
    """Return the fields to score, given a memory's `terms` column."""
    body, _, hints = terms[1:-1].partition(" . ")
    return DocumentTerms("", body, hints)


def add_memories(scope: TeamScope, initiative: InitiativeRow, memories: Iterable[MemoryRow]) -> None:
    """Give the memories their terms and tokens, and add them to the initiative's counts."""
    counts: Counter[_TermKey] = Counter()
    for memory in memories:
        terms, term_keys = _analyse_memory(memory)
        memory.terms = f" {terms.body} . {terms.hints} "
        memory.tokens = _tokens_column(initiative, terms)
        initiative.memories += 1
        initiative.length += terms.length
        counts.update(term_keys)
    _change_term_counts(scope, initiative, counts)


def remove_memory(scope: TeamScope, initiative: InitiativeRow, memory: MemoryRow) -> None:
    """Take a memory out of the index and the initiative's counts, and delete its vectors."""
    terms, term_keys = _analyse_memory(memory)
    _change_term_counts(scope, initiative, dict.fromkeys(term_keys, -1))
    texts = {text for _, text in term_keys}
    is_unused = and_(TermRow.is_stem.in_([True, False]), TermRow.text.in_(texts), TermRow.memories <= 0)
    scope.execute(delete(TermRow).where(TermRow.initiative == initiative.key, is_unused))
    scope.execute(delete(VectorRow).where(VectorRow.memory_id == memory.id))
    initiative.memories -= 1
    initiative.length -= terms.length
    memory.terms = ""
    memory.tokens = ""
    memory.unembedded = False


def reindex_outdated(database: Database) -> None:
    """Index again what another version of the stemmer or of Unicode indexed."""
    statement = select(InitiativeRow.team_id, InitiativeRow.key).where(InitiativeRow.analysis != VERSION)
    with database.transaction() as connection:
        outdated = connection.execute(statement).all()
    for team_id, key in outdated:
        # The wait for the lock may end while another replica does the same work.
        with suppress(ApiError), team_scope(database, team_id, write=True) as scope:
            initiative = initiatives.find_initiative(scope, key)
            if initiative.analysis != VERSION:
                log.info("Indexing %d memories again.", initiative.memories)
                reindex(scope, initiative)


def reindex(scope: TeamScope, initiative: InitiativeRow) -> None:
    """Make an initiative's terms, tokens and counts anew."""
    scope.execute(delete(TermRow).where(TermRow.initiative == initiative.key))
    initiative.memories = 0
    initiative.length = 0
    initiative.analysis = VERSION
    live = select(MemoryRow).where(MemoryRow.initiative == initiative.key, ~MemoryRow.forgotten)
    live = live.order_by(MemoryRow.number)
    last_number = 0
    while batch := scope.scalars(live.where(MemoryRow.number > last_number).limit(_BATCH_SIZE)).all():
        add_memories(scope, initiative, batch)
        last_number = batch[-1].number


def _analyse_memory(memory: MemoryRow) -> tuple[DocumentTerms, list[_TermKey]]:
    """Return a memory's terms in order, and the rows of `terms` that count it: its stems, and its words for typos."""
    terms, written_words = analyse(Document("", memory.text, memory.kind, hints=memory.source_ref or ""))
    term_keys = {(True, stem) for stem in f"{terms.body} {terms.hints}".split()}
    for word in written_words:
        for piece in folded_pieces(word):
            if may_be_misspelt(piece):
                term_keys.add((False, piece))
    return terms, sorted(term_keys)


def _tokens_column(initiative: InitiativeRow, terms: DocumentTerms) -> str:
    """Return a memory's tokens as PostgreSQL writes a tsvector. To FTS5 the quotes are spaces."""
    occurrences = Counter(f"{terms.body} {terms.hints}".split())
    tokens = []
    for times in (1, *REPEATS):
        for term, count in occurrences.items():
            if count >= times:
                tokens.append(f"'{search_token(initiative, term, times)}'")
    return " ".join(tokens)


def _change_term_counts(scope: TeamScope, initiative: InitiativeRow, changes: dict[_TermKey, int]) -> None:
    rows = []
    for (is_stem, text), change in changes.items():
        rows.append({"initiative": initiative.key, "is_stem": is_stem, "text": text, "memories": change})
    scope.upsert(TermRow, rows, lambda offered: {"memories": TermRow.memories + offered.memories})


class DatabaseVocabulary:
    """An initiative's words and their counts, read as one query needs them. It implements `scoring.Vocabulary`."""

    def __init__(self, scope: TeamScope, initiative: InitiativeRow, query: SearchQuery) -> None:
        self.size = initiative.memories
        self._scope = scope
        self._query = query
        self._in_initiative = TermRow.initiative == initiative.key
        self._counts: dict[str, int] = {}
        query_terms = []
        for word in query.words:
            query_terms += word.term.split()
        self._load_counts(query_terms)

    def document_frequency(self, phrase: Phrase) -> int:
        """Return how many memories hold a term. For a phrase of several, that is the most that it can be."""
        terms = phrase.split()
        self._load_counts(terms)
        return min((self._counts[term] for term in terms), default=0)

    def words(self, shortest: int, longest: int) -> list[str]:
        return [word for word in self._spellings if shortest <= len(word) <= longest]

    def completions(self, start: str) -> list[str]:
        words = [word for word in self._spellings if word.startswith(start)]
        return sorted(words, key=len)[:_MAX_COMPLETIONS]

    def _load_counts(self, terms: Sequence[str]) -> None:
        missing = set(terms).difference(self._counts)
        if not missing:
            return
        counts = select(TermRow.text, TermRow.memories)
        rows = self._scope.execute(counts.where(self._in_initiative, TermRow.is_stem, TermRow.text.in_(missing))).all()
        self._counts |= dict.fromkeys(missing, 0)
        self._counts |= dict(rows)

    @cached_property
    def _spellings(self) -> list[str]:
        """The unstemmed words that a misspelt word of the query may have meant."""
        words = select(TermRow.text).where(self._in_initiative, ~TermRow.is_stem)
        if self.size <= _SMALL_INITIATIVE:
            return list(self._scope.scalars(words.order_by(TermRow.text).limit(_MAX_WORDS)))
        spellings: list[str] = []
        for letter in self._first_letters_of_unknown_words():
            starting = words.where(TermRow.text >= letter, TermRow.text < chr(ord(letter) + 1)).order_by(TermRow.text)
            spellings += self._scope.scalars(starting.limit(_MAX_WORDS - len(spellings)))
        return spellings

    def _first_letters_of_unknown_words(self) -> list[str]:
        """Return the first two letters of each word of the query that no memory holds, without repeats."""
        letters: list[str] = []
        for word in self._query.words:
            if not self.document_frequency(word.term):
                for piece in folded_pieces(word.written):
                    letters.extend(piece[:2])
        return list(dict.fromkeys(letters))
