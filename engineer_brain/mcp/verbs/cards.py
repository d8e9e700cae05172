"""`entity` and `context_pack`: what is known of a person, project or organisation, in brief."""

import time
from datetime import date, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import shorten
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.memory import Entity, Fact, Memory, facts_of, newest_first, slug_of
from engineer_brain.mcp.verbs.protocol import Budget, BudgetTokens, Name, parse_since, timestamp
from engineer_brain.mcp.verbs.text import as_text, fact_line, marked
from engineer_brain.notes.naming import near_matches
from engineer_brain.notes.note import Note
from engineer_brain.notes.summary import first_paragraph
from engineer_brain.operations.run import Run

_MOST_ENTITIES = 8
_MOST_THREADS = 3
_MOST_EDGES = 10
_MOST_PACKED_FACTS = 40
_LONGEST_SUMMARY = 400
_EVENTS_ARE_RECENT_FOR = timedelta(days=90)

Entities = Annotated[str, Field(max_length=2000, description=f"Up to {_MOST_ENTITIES} names, with commas.")]


class EntityArguments(BaseModel):
    name: Name = Field(description="A title, alias or slug.")


class PackArguments(BaseModel):
    entities: Entities
    since: str | None = Field(None, description="Only the open threads of this day or later.")
    budget_tokens: BudgetTokens = None


def entity(run: Run, given: EntityArguments) -> Document:
    """Return the card of one person, project or organisation, or else names like it."""
    began = time.perf_counter()
    memory = Memory(run)
    meant = memory.entity(given.name)
    facts = _live_facts(memory, meant)
    reply: Document
    if meant.note or facts:
        others = _suggestions(memory.entity_notes(given.name)[1:], "exists")
        reply = {"found": True, "card": _card(memory, meant, facts), "suggestions": others}
    else:
        near = near_matches(memory.notebook.without_retired().notes, given.name.rpartition("/")[2])
        reply = {"found": False, "suggestions": _suggestions(near, "probable")}
    return reply | {"latency_ms": round((time.perf_counter() - began) * 1000)}


def context_pack(run: Run, given: PackArguments) -> Document:
    """Return several entities' cards and facts, and the user's preferences, with `text` to start a conversation."""
    memory = Memory(run)
    names = entity_names(given.entities)
    first_day = parse_since(given.since, run.as_of).date() if given.since else date.min
    cards = []
    facts = []
    for meant in {meant.slug: meant for meant in map(memory.entity, names)}.values():
        own_facts = _live_facts(memory, meant)
        facts += own_facts
        if meant.note or own_facts:
            card = _card(memory, meant, own_facts, first_day)
            cards.append(card.pop("entity") | card)
    general = facts_of([note for note in memory.notebook.notes if note.is_live and not note.entity])
    facts = newest_first(facts) + newest_first([fact for fact in general if fact.kind == "preference"])
    distinct = list({fact.id: fact for fact in facts}.values())[:_MOST_PACKED_FACTS]

    budget = Budget(given.budget_tokens)
    cards = budget.take(cards)
    described = budget.take([memory.describe(fact) for fact in distinct])
    lines = [marked(f"{card['title']}: {card['summary']}".rstrip(": "), card) for card in cards]
    return {
        "entities": names,
        "cards": cards,
        "open_threads": [thread for card in cards for thread in card["open_threads"]],
        "facts": described,
        "text": as_text([*lines, *map(fact_line, described)]),
        **budget.report(),
    }


def entity_names(typed: str) -> list[str]:
    """Return the first few distinct names of a list with commas."""
    names = filter(None, map(one_line, typed.split(",")))
    return list(dict.fromkeys(names))[:_MOST_ENTITIES]


def open_threads(facts: list[Fact], today: date) -> list[Document]:
    """Return the commitments that still hold among these facts, and then the recent events."""
    commitments = []
    events = []
    for fact in facts:
        thread = {"text": fact.text, "date": fact.day and fact.day.isoformat(), "status": fact.status}
        if fact.note.is_live and fact.kind == "commitment":
            commitments.append({"kind": "commitment", **thread})
        elif fact.note.is_live and fact.kind == "event" and fact.day and today - fact.day <= _EVENTS_ARE_RECENT_FOR:
            events.append({"kind": "recent_event", **thread})
    return commitments + events


def _live_facts(memory: Memory, meant: Entity) -> list[Fact]:
    return newest_first([fact for fact in memory.facts_about(meant) if fact.note.is_live])


def _card(memory: Memory, meant: Entity, facts: list[Fact], first_day: date = date.min) -> Document:
    """Return an entity's card. One that has no note of its own has only what its facts give."""
    days = [fact.day for fact in facts if fact.day]
    recent = [fact for fact in facts if (fact.day or date.min) >= first_day]
    card: Document = {
        "entity": {"slug": meant.slug, "title": meant.slug.rpartition("/")[2], "type": None},
        "aka": [],
        "summary": "",
        "last_touched": {"updated_at": None, "last_retrieved_at": None, "last_timeline_date": None},
        "open_threads": open_threads(recent, memory.run.as_of.date())[:_MOST_THREADS],
        "edges": [],
        "backlink_count": 0,
        "active_fact_count": len(facts),
    }
    if days:
        card["last_touched"]["last_timeline_date"] = max(days).isoformat()
    if note := meant.note:
        backlinks = [other for other in memory.links.backlinks(note) if other.is_live]
        linked = [other for other in memory.links.linked_notes(note) if other.is_live]
        card["last_touched"]["updated_at"] = timestamp(memory.changed_at(note))
        card |= {
            "entity": {"slug": meant.slug, "title": note.title, "type": note.kind},
            "aka": list(note.aliases),
            "summary": shorten(first_paragraph(note), _LONGEST_SUMMARY),
            "edges": (_edges(linked, "out") + _edges(backlinks, "in"))[:_MOST_EDGES],
            "backlink_count": len(backlinks),
            "status": note.status,
            "pending": memory.pending(note),
        }
    return card


def _edges(notes: list[Note], direction: str) -> list[Document]:
    return [{"type": "link", "direction": direction, "slug": slug_of(note)} for note in notes]


def _suggestions(notes: list[Note], safety: str) -> list[Document]:
    return [{"slug": slug_of(note), "title": note.title, "create_safety": safety} for note in notes]
