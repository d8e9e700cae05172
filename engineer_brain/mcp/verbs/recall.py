"""`recall`: the facts about an entity or a question, and our search results in the protocol's shape."""

from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from engineer_brain.core.records.serialization import to_dict
from engineer_brain.core.warnings import warn
from engineer_brain.core.workspace import FOLDER
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.memory import Fact, Memory, facts_of, newest_first
from engineer_brain.mcp.verbs.protocol import Budget, BudgetTokens, Name, parse_since
from engineer_brain.notes.links import name_key
from engineer_brain.notes.note import Note
from engineer_brain.notes.proposals.record import NOTES
from engineer_brain.notes.recall.results import RecallResult
from engineer_brain.operations.notes import recall as recall_operation
from engineer_brain.operations.run import Run
from engineer_brain.search.analysis import terms

_NOTES_FOLDER = f"{FOLDER}/{NOTES}"
_MOST_FACTS = 200
_CAVEATS = ("until", "superseded_by", "reversed_by", "pending", "facts")
_CREATE_SAFETY = {"alias_hit": "exists", "exact_title_match": "exists", "keyword_exact": "probable"}


class RecallArguments(BaseModel):
    query: str | None = Field(None, max_length=2000, description="Words or a question. Also searches commits.")
    entity: Name | None = Field(None, description="Only the facts about this one.")
    since: str | None = Field(None, description="Only the facts of this day or later.")
    limit: int = Field(20, ge=1, description="The most facts, and the most results.")
    include_expired: bool = False
    budget_tokens: BudgetTokens = None


def recall(run: Run, given: RecallArguments) -> Document:
    """Return saved facts, the newest first. With `query`, return those that match, and search results."""
    memory = Memory(run)
    limit = min(given.limit, _MOST_FACTS)
    query = (given.query or "").strip()
    found = recall_operation.recall(run, query, limit) if query else None
    facts = _facts(memory, given, found.results if found else None)
    budget = Budget(given.budget_tokens)
    shown = budget.take([memory.describe(fact) for fact in facts[:limit]])
    reply: Document = {"facts": shown, "total": len(shown), "has_more": len(shown) < len(facts)}
    if found:
        reply["results"] = budget.take([_as_result(memory, result, query) for result in found.results])
        if found.mode == "keyword":
            reply["search_degraded"] = "Only keywords were searched."
        for notice in found.warnings:
            warn(notice)
    return reply | budget.report()


def slug_of_result(result: RecallResult) -> str:
    """Return a note's slug, or the path by which anything else is cited."""
    if result.path.startswith(_NOTES_FOLDER):
        return str(PurePosixPath(result.path.removeprefix(_NOTES_FOLDER)).with_suffix(""))
    return result.path


def _facts(memory: Memory, given: RecallArguments, results: list[RecallResult] | None) -> list[Fact]:
    if given.entity:
        facts = newest_first(memory.facts_about(memory.entity(given.entity)))
    elif results is None:
        facts = newest_first(facts_of(memory.notebook.notes))
    else:
        notes = {note.path: note for result in results if (note := _note_of(memory, result))}
        facts = facts_of(list(notes.values()))
    if given.since:
        first_day = parse_since(given.since, memory.run.as_of).date()
        facts = [fact for fact in facts if fact.day and fact.day >= first_day]
    return [fact for fact in facts if fact.note.is_live or given.include_expired]


def _note_of(memory: Memory, result: RecallResult) -> Note | None:
    if not result.path.startswith(_NOTES_FOLDER):
        return None
    return memory.by_path.get(result.path.removeprefix(_NOTES_FOLDER))


def _as_result(memory: Memory, result: RecallResult, query: str) -> Document:
    evidence = _evidence(result, _note_of(memory, result), query)
    ours = to_dict(result)
    return {
        "slug": slug_of_result(result),
        "title": result.title,
        "chunk": result.snippet,
        "evidence": evidence,
        "create_safety": _CREATE_SAFETY.get(evidence, "unknown"),
        "provenance": slug_of_result(result),
        "origin": result.origin,
        "status": result.status,
        **{key: ours[key] for key in _CAVEATS if ours[key]},
    }


def _evidence(result: RecallResult, note: Note | None, query: str) -> str:
    """Return the protocol's word for why a result matched."""
    if note and name_key(query) in map(name_key, note.aliases):
        return "alias_hit"
    if name_key(query) == name_key(result.title):
        return "exact_title_match"
    if set(terms(query)) <= set(terms(f"{result.title} {result.snippet}")):
        return "keyword_exact"
    return "weak_semantic"
