"""Answers one query from an index: FTS5 finds the candidates, and they are scored here."""

import json
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from engineer_brain.core.clock import local_day
from engineer_brain.search.analysis import terms
from engineer_brain.search.document import Document, DocumentTerms
from engineer_brain.search.index import Collection, SearchIndex, any_of, match_expression
from engineer_brain.search.passages import KEY_BYTES, passages, text_key
from engineer_brain.search.period import day_moment
from engineer_brain.search.query import SearchQuery
from engineer_brain.search.scoring import TITLE_WEIGHT, fuse, weigh_query
from engineer_brain.search.snippets import WIDTH, Snippet, snippet

CANDIDATES = 100
"""How many documents are scored from each collection, found by keywords and again by meaning."""
_EXPIRED_WEIGHT = 0.5


class SearchHit(NamedTuple):
    id: int
    collection: Collection
    """The collection that holds the document."""
    score: float
    """From 0 to 1. It compares the hits of one query only."""


class Finder:
    """Ranks the documents of an index for one query.

    `until` hides the later documents of a timed collection. `similarities` are those of passages to the query, by
    their keys; without them, keywords alone rank.
    """

    def __init__(
        self, index: SearchIndex, query: SearchQuery, until: int, similarities: Mapping[bytes, float] | None = None
    ) -> None:
        self._index = index
        self._query = query
        self._until = until
        self._passage_similarities = similarities or {}
        self._execute = index.database.execute
        self.weights = weigh_query(query, index)
        self.similarities: dict[int, float] = {}
        """Once there are hits: each candidate's similarity to the query, by its id."""
        self.held_terms: dict[int, set[str]] = {}
        """Once there are hits by meaning too: which of the query's terms each candidate holds."""

    def hits(self, at_least: int) -> list[SearchHit]:
        """Return the hits, the best first: `at_least` so many from each collection that has them.

        A query of filters alone lists the latest documents.
        """
        collection_of: dict[int, Collection] = {}
        keyword_scores: dict[int, float] = {}
        for collection in self._index.collections:
            by_keywords, by_meaning = self._search(collection, max(at_least, CANDIDATES))
            keyword_scores |= by_keywords
            self.similarities |= by_meaning
            collection_of |= dict.fromkeys([*by_keywords, *by_meaning], collection)
        if self.similarities:
            scores = fuse(keyword_scores, self.similarities, self.weights.full_match)
        else:
            best = max(keyword_scores.values(), default=0) or 1
            scores = {id: score / best for id, score in keyword_scores.items()}
        rows = self._execute(f"SELECT id, weight, moment, expires FROM documents WHERE id IN ({_sql_list(scores)})")
        today = day_moment(local_day(self._until))
        hits = []
        moments = {}
        for id, weight, moment, expires in rows:
            score = scores[id] * weight
            if 0 < expires < today:
                score *= _EXPIRED_WEIGHT
            hits.append(SearchHit(id, collection_of[id], score))
            moments[id] = moment
        return sorted(hits, key=lambda hit: (-hit.score, -moments[hit.id], hit.id))

    def allowed(self, collection: Collection, ids: set[int]) -> list[int]:
        """Return those of the documents that pass the query's filters, whether or not they hold its words."""
        if not ids:
            return []
        kinds = [kind for kind in self._index.totals(collection) if self._query.allows(kind)]
        conditions = _SqlConditions(collection, kinds, self._until, self._query)
        select = f"SELECT id FROM documents WHERE id IN ({_sql_list(ids)}) AND +{conditions.all} ORDER BY id"
        return [id for (id,) in self._execute(select, conditions.parameters)]

    def snippet(self, document: Document, width: int = WIDTH) -> Snippet:
        """Return the part of a document's text around the query's words or, if it has none, the closest in meaning."""
        fallback = 0
        if self._passage_similarities:
            parts = passages(document.title, document.text)
            closest = max(parts, key=lambda part: self._passage_similarities.get(text_key(part.text), 0))
            fallback = closest.start
        return snippet(document.text, self.weights.terms, width, fallback=fallback)

    def _search(self, collection: Collection, count: int) -> tuple[dict[int, float], dict[int, float]]:
        """Return the keyword scores and the similarities of a collection's candidates, by id."""
        totals = self._index.totals(collection)
        kinds = [kind for kind in totals if self._query.allows(kind)]
        if not kinds or not (self._query.words or self._query.is_narrowed):
            return {}, {}
        conditions = _SqlConditions(collection, kinds, self._until, self._query)
        if not self._query.words:
            return dict.fromkeys(self._latest(conditions, count), 1), {}
        hides_some = len(kinds) < len(totals) or collection.timed or self._query.period
        matching = self._best_matches(collection, count, conditions if hides_some else None)
        similarities = self._document_similarities(conditions)
        candidates = {*matching, *nlargest(count, similarities, key=similarities.__getitem__)}
        scores = self._keyword_scores(collection, candidates, _average_length(totals))
        return scores, {id: similarities[id] for id in candidates if id in similarities}

    def _latest(self, conditions: "_SqlConditions", count: int) -> list[int]:
        select = f"SELECT id FROM documents WHERE {conditions.all} ORDER BY moment DESC LIMIT {count}"
        return [id for (id,) in self._execute(select, conditions.parameters)]

    def _best_matches(self, collection: Collection, count: int, conditions: "_SqlConditions | None") -> list[int]:
        """Return the documents that FTS5 ranks best. `conditions` cost a join, so give them only if they hide any."""
        expression = match_expression(self._query, self.weights.terms)
        if expression is None:
            return []
        table = collection.table
        join = ""
        parameters: dict[str, object] = {"expression": expression}
        if conditions:
            join = f"CROSS JOIN documents ON id = {table}.rowid AND {conditions.kind_and_time}"
            parameters |= conditions.parameters
        select = (
            f"SELECT {table}.rowid FROM {table} {join} WHERE {table} MATCH :expression"
            f" ORDER BY bm25({table}, {TITLE_WEIGHT}, 1, 1), {table}.rowid DESC LIMIT {count}"
        )
        return [id for (id,) in self._execute(select, parameters)]

    def _keyword_scores(self, collection: Collection, ids: set[int], average_length: float) -> dict[int, float]:
        """Return our own BM25 score of each of the documents that holds any of the query's terms."""
        rows = self._execute(f"SELECT rowid, * FROM {collection.table} WHERE rowid IN ({_sql_list(ids)})")
        scores = {}
        for id, *fields in rows:
            if score := self.weights.score(DocumentTerms(*fields), average_length):
                scores[id] = score
            if score and self._passage_similarities:
                text = f" {' '.join(fields)} "
                self.held_terms[id] = {term for term in self.weights.held if f" {term} " in text}
        return scores

    def _document_similarities(self, conditions: "_SqlConditions") -> dict[int, float]:
        """Return each allowed document's similarity to the query, which is that of its closest passage."""
        by_passage = self._passage_similarities
        if not by_passage:
            return {}
        rows = self._execute(f"SELECT id, passages FROM documents WHERE {conditions.all}", conditions.parameters)
        by_document = {}
        for id, joined_keys in rows:
            by_document[id] = max(by_passage.get(key, 0) for key in _split_keys(joined_keys))
        return by_document


class _SqlConditions:
    """A query's filters as conditions on the table `documents`, with their `parameters`.

    `kind_and_time` has only those two. `all` has the collection, the phrases and the exclusions as well.
    """

    def __init__(self, collection: Collection, kinds: list[str], until: int, query: SearchQuery) -> None:
        self.kind_and_time = "kind IN (SELECT value FROM json_each(:kinds)) AND (:until IS NULL OR moment <= :until)"
        first, last = query.period.bounds(local=collection.timed) if query.period else (None, None)
        period_name = " ".join(terms(query.period.name)) if query.period and query.words else ""
        if query.period:
            names_it = f"OR id IN (SELECT rowid FROM {collection.table}(:period_name))" if period_name else ""
            self.kind_and_time += (
                f" AND (moment BETWEEN :first AND :last OR created BETWEEN :first AND :last {names_it})"
            )
        self.all = f"shelf = :collection AND {self.kind_and_time}"
        if query.phrases:
            self.all += f" AND id IN (SELECT rowid FROM {collection.table}(:phrases))"
        if query.excluded:
            self.all += f" AND id NOT IN (SELECT rowid FROM {collection.table}(:excluded))"
        self.parameters = {
            "collection": collection.name,
            "kinds": json.dumps(kinds, ensure_ascii=False),
            "until": until if collection.timed else None,
            "first": first,
            "last": last,
            "period_name": any_of([period_name]),
            "phrases": match_expression(query, ()),
            "excluded": any_of(query.excluded),
        }


def texts_to_embed(index: SearchIndex, embedded: set[bytes]) -> dict[bytes, str]:
    """Return, by their keys, the passages of the index whose keys are not among `embedded`."""
    texts = {}
    for id, joined_keys in index.database.execute("SELECT id, passages FROM documents").fetchall():
        if embedded.issuperset(_split_keys(joined_keys)):
            continue
        document = index.document(id)
        for passage in passages(document.title, document.text):
            key = text_key(passage.text)
            if key not in embedded:
                texts[key] = passage.text
    return texts


def passage_keys(index: SearchIndex) -> set[bytes]:
    """Return the keys of all passages of the index."""
    keys: set[bytes] = set()
    for (joined_keys,) in index.database.execute("SELECT passages FROM documents"):
        keys.update(_split_keys(joined_keys))
    return keys


def _average_length(totals: dict[str, tuple[int, int]]) -> float:
    documents = sum(count for count, _ in totals.values())
    terms = sum(length for _, length in totals.values())
    return terms / documents


def _split_keys(joined: bytes) -> list[bytes]:
    return [joined[start : start + KEY_BYTES] for start in range(0, len(joined), KEY_BYTES)]


def _sql_list(ids: Iterable[int]) -> str:
    return ",".join(f"{id:d}" for id in ids)
