"""`recall`: searches the notes, BRAIN.md, the user's own commits, their team's memories and the mounted folders."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Annotated, Literal, NamedTuple

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.privacy import hides_private, private_notes
from engineer_brain.notes.recall.documents import COLLECTIONS, COMMITS, PRIVATE, VERSION
from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.notes.recall.ranking import blend_hits, corrections_first, rank
from engineer_brain.notes.recall.relevance import is_related
from engineer_brain.notes.recall.results import RecallResult, ResultWriter
from engineer_brain.notes.recall.search import SemanticMatcher, cache_path, erase_unused_vectors, query_warnings
from engineer_brain.notes.recall.time_words import asks_about_the_present, period_in_question, period_of_options
from engineer_brain.operations.notes.recall_sources import SOURCES
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run
from engineer_brain.search import budget, embedder
from engineer_brain.search.database import write_transaction
from engineer_brain.search.finder import Finder
from engineer_brain.search.index import SearchIndex, index_file
from engineer_brain.search.period import Period
from engineer_brain.search.query import SearchQuery, parse_query
from engineer_brain.search.snippets import WIDTH

LARGEST_LIMIT = 1000
Mode = Literal["conservative", "balanced", "tokenmax"]


class Preset(NamedTuple):
    limit: int
    budget: int | None
    """The most tokens to print."""
    hops: int
    """How many links are followed from a result."""
    width: int = WIDTH
    """The characters of each snippet."""


PRESETS: dict[Mode | None, Preset] = {
    None: Preset(10, None, 0),
    "conservative": Preset(10, 4000, 0),
    "balanced": Preset(25, 12_000, 1),
    "tokenmax": Preset(50, None, 2),
}


@dataclass(frozen=True)
class RecallResults:
    mode: Literal["keyword", "hybrid"]
    results: list[RecallResult]
    guesses: dict[str, list[str]]
    """Each typed word that nothing holds, with what was looked for in its place."""
    omitted: int
    """How many results did not fit the budget."""
    warnings: list[Notice]
    since: date | None = None
    until: date | None = None
    """The first and the last day that were searched, if the options or the question set them."""
    only_latest: bool = False
    """Whether the limit ended a list of all that a period holds, which may so have earlier work too."""


@dataclass
class IndexingStats:
    """What a search had to do first."""

    indexed: int = 0
    embedded: int = 0
    seconds: float = 0
    """The time spent bringing the index up to date."""


def recall(
    run: Run,
    query: Annotated[
        str,
        Argument(
            "QUERY",
            free_text=True,
            help='Words or a question, with any "phrase", -exclusion or kind:decision.',
            tool_help='Words or a question. May hold a "phrase", an -exclusion, kind:decision or kind:commit.',
        ),
    ],
    limit: Annotated[
        int | None,
        Option(
            "--limit",
            metavar="N",
            help="The most results to show: 10, or as --mode has it.",
            tool_help="The most results to give: 10, or as `mode` has it.",
            tool_rules={"ge": 1, "le": LARGEST_LIMIT},
        ),
    ] = None,
    work: IndexingStats | None = None,
    *,
    since: Annotated[str | None, Option("--since", metavar="DATE", help="Only what is of this day or later.")] = None,
    until: Annotated[str | None, Option("--until", metavar="DATE", help="Only what is of this day or earlier.")] = None,
    mode: Annotated[
        Mode | None,
        Option(
            "--mode",
            help="A preset of limit, budget and link-following.",
            tool_help="10 results in 4,000 tokens; 25 in 12,000, with linked notes; or 50, two links away.",
        ),
    ] = None,
    width: int = WIDTH,
) -> RecallResults:
    """Bring the index up to date, and return the best matches for `query`. `work` is told what that took."""
    preset = PRESETS[mode]._replace(width=width)
    if limit is not None:
        preset = preset._replace(limit=limit)
    if not 1 <= preset.limit <= LARGEST_LIMIT:
        raise InputError(f"The limit cannot be {limit}.", f"Give a number from 1 to {LARGEST_LIMIT:,}.")
    parsed = _parse_question(query, period_of_options(since, until, run.as_of), run.as_of)
    stats = work or IndexingStats()

    warnings: list[Notice] = []

    def search(database: sqlite3.Connection) -> RecallResults:
        index = SearchIndex(database, COLLECTIONS)
        with private_notes(shown=True):
            indexing = _update_index(run, index, stats)
        if index.has_erased:
            erase_unused_vectors(run.workspace, index, warnings)
        if hides_private() and index.labelled([PRIVATE], 1):  # even a spelling guess would tell of their words
            shared = index_file(cache_path(run.workspace, "recall-shared.db"), COLLECTIONS, VERSION)
            return shared.use(search_shared, warnings)
        return _search(run, indexing, parsed, preset, stats)

    def search_shared(database: sqlite3.Connection) -> RecallResults:
        return _search(run, _update_index(run, SearchIndex(database, COLLECTIONS), stats), parsed, preset, stats)

    found = index_file(cache_path(run.workspace, "recall.db"), COLLECTIONS, VERSION).use(search, warnings)
    return replace(found, warnings=list(dict.fromkeys(found.warnings + warnings)))


def as_text(run: Run, found: RecallResults) -> str:
    return run.templates.render("recall.txt.j2", it=found)


def fit_to_tokens(found: RecallResults, tokens: int, render: Callable[[RecallResults], str]) -> RecallResults:
    """Return `found` with as many results as keep its rendering to so many tokens."""

    def with_only(results: list[RecallResult]) -> RecallResults:
        return replace(found, results=results, omitted=len(found.results) - len(results))

    def shortened(result: RecallResult, width: int) -> RecallResult:
        return replace(result, snippet=shorten(result.snippet, width))

    return with_only(budget.fit(found.results, tokens, lambda results: render(with_only(results)), shortened))


def _parse_question(question: str, given: Period | None, now: datetime) -> SearchQuery:
    """Return the question as a query, with the period that the options give or else the one that it names."""
    rest, named = period_in_question(question, now)
    query = parse_query(rest)
    if named and query.has_topic and asks_about_the_present(question):
        query = parse_query(question)
        named = None
    period = given or named
    if period and not query.has_topic:  # "what did I do"
        query = replace(query, words=())
    return replace(query, period=period)


def _search(run: Run, indexing: Indexing, query: SearchQuery, preset: Preset, stats: IndexingStats) -> RecallResults:
    index = indexing.index
    warnings = indexing.warnings
    similarities = None
    if query.words and run.settings.semantic and embedder.is_available():
        semantic = SemanticMatcher(run.workspace, index, run.offline, run.progress)
        similarities = semantic.similarities(query, warnings)
        stats.embedded += semantic.embedded
    today = run.as_of.date()
    with write_transaction(index.database):
        finder = Finder(index, query, int(run.as_of.timestamp()), similarities)
        hits = finder.hits(preset.limit)
        titles = (index.document(hit.id).title for hit in hits[: preset.limit] if hit.collection != COMMITS)
        if not is_related(query, finder, titles):
            hits = []
        elif query.words or not query.period:  # a period alone lists the latest, commits or not
            hits = blend_hits(hits, preset.limit)
        writer = ResultWriter(index, finder, query, indexing.waiting, today, preset.width)
        ranked = rank(index, finder, hits, preset.limit, preset.hops, today)
        results = [writer.result(each) for each in corrections_first(ranked, indexing.waiting)]
        warnings += query_warnings(query, index)
    period = query.period or Period()
    mode: Literal["keyword", "hybrid"] = "keyword" if similarities is None else "hybrid"
    only_latest = bool(query.period) and not query.words and len(results) >= preset.limit
    return RecallResults(mode, results, finder.weights.guesses, 0, warnings, period.since, period.until, only_latest)


def _update_index(run: Run, index: SearchIndex, stats: IndexingStats) -> Indexing:
    began = time.perf_counter()
    indexing = Indexing(index, run.workspace, run.settings, run.authors, run.as_of, run.progress)
    with write_transaction(index.database):
        for follow in SOURCES:
            follow(indexing)
    stats.indexed += index.added
    stats.seconds += time.perf_counter() - began
    return indexing
