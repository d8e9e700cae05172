"""`remember` and `forget`. They change an assistant's own drafts, and only propose a change to any other note."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from engineer_brain.core.clock import is_supported_date
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt, listing
from engineer_brain.core.warnings import warn
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.memory import (
    LONGEST_FACT,
    TAGGED_KINDS,
    Fact,
    Memory,
    facts_of,
    valid_until,
)
from engineer_brain.mcp.verbs.protocol import Name, VerbError
from engineer_brain.notes.drafts import assistant_may_change
from engineer_brain.notes.naming import same_entity
from engineer_brain.notes.note import Note
from engineer_brain.notes.preferences import PREFERENCE
from engineer_brain.notes.proposals.record import NOTES, ProposedChange
from engineer_brain.notes.request import DEFAULT_KIND, NoteRequest, make_note_request
from engineer_brain.operations.notes import forget as forget_operation
from engineer_brain.operations.notes import remember as remember_operation
from engineer_brain.operations.notes.as_assistant import (
    forget_as_assistant,
    with_changes_proposed,
    with_similar_proposed,
)
from engineer_brain.operations.notes.propose import propose
from engineer_brain.operations.notes.remember import RememberResult
from engineer_brain.operations.run import Run

_DURATION = re.compile(r"(\d{1,7}) ?([smhdw])", re.IGNORECASE)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_WITHDRAWN = "no longer holds"
"""The value that ends a fact of a table, whose rows are never taken out."""
_SAVED = {
    "inserted": "Saved as a draft, which the user has yet to review.",
    "updated": "Your earlier draft says this, and was updated.",
    "duplicate": "A note already says this, and was not changed.",
    "proposed": "A note of the user's already says this, and was not changed.",
}


class RememberArguments(BaseModel):
    fact: str = Field(max_length=LONGEST_FACT, description="One statement that stands alone. No secrets.")
    provenance: str = Field(max_length=500, description="Where it comes from, such as a chat and its date.")
    entity: Name | None = Field(None, description="Whom or what it is about, such as people/robin.")
    kind: Literal["fact", "event", "preference", "commitment", "belief"] = "fact"
    ttl: str | None = Field(None, description="30d, 12h or a timestamp. It holds to the end of that day.")
    visibility: Literal["world", "private"] = Field("world", description="private: no assistant can read it back.")


class ForgetArguments(BaseModel):
    id: str = Field(description="The id from `remember`, or a fact's `fact_id`.")
    reason: str | None = Field(None, max_length=500)


def remember(run: Run, given: RememberArguments) -> Document:
    """Save one fact as a draft for the user's review. It replaces an earlier draft of yours that it corrects."""
    memory = Memory(run)
    request = _as_request(memory, given)
    result = remember_operation.remember(run, request, draft=True)
    replaced = []
    if result.action == "inserted":
        replaced = _supersede_own_drafts(memory, result, request, given.kind)
        others = [similar for similar in result.similar if similar.path not in replaced]
        result = with_similar_proposed(run, replace(result, similar=others), request.source)
    else:
        result = with_changes_proposed(run, request, result, dry_run=False)
    for notice in result.warnings:
        warn(notice)
    status = "inserted" if result.action == "inserted" else "duplicate"
    return {
        "id": result.path,
        "status": "superseded" if replaced else status,
        "status_text": _status_text(result, request, replaced),
        "entity_slug": request.entity,
        "valid_until": valid_until(result.until),
        "draft": result.in_review,
        "proposals": result.proposals,
    }


def forget(run: Run, given: ForgetArguments) -> Document:
    """Expire a draft of yours. For any other fact it asks the user, and answers `scope_denied`."""
    fact = _find_fact(Memory(run), given.id)
    reply = {"id": given.id, "expired": False, "reason": given.reason}
    if not fact.note.is_live or (fact.row and fact.row.value == _WITHDRAWN):
        return reply
    if fact.row:
        proposals = _propose_withdrawal(run, fact.note, fact.row.name, given.reason)
    else:
        result = forget_as_assistant(run, fact.note.path, reason=given.reason)
        if not result.needs_approval:
            return reply | {"expired": result.action == "retired"}
        proposals = result.proposals
    message = "The fact still stands: only the user can make this change."
    fix = "They have already decided on this request. Do not ask again."
    if proposals:
        fix = f"Tell them that proposal {listing(proposals)} waits in `engineer-brain review`."
    raise VerbError("scope_denied", message, fix, proposals=proposals)


def _as_request(memory: Memory, given: RememberArguments) -> NoteRequest:
    if not given.provenance.strip():
        fix = 'Say where the fact comes from, such as "the user, in chat on 2026-03-11".'
        raise VerbError("provenance_required", "The provenance is empty.", fix)
    if not given.fact.strip():
        raise InputError("The fact is empty.", "Give one statement that stands alone.")
    try:
        refuse_secrets(f"{given.fact}\n{given.provenance}\n{given.entity}", "The call")
    except RefusedError as error:  # the caller's to mend, unlike a refusal by the disk
        raise InputError(error.message, error.fix) from error
    return make_note_request(
        given.fact,
        kind=PREFERENCE if given.kind == PREFERENCE else DEFAULT_KIND,
        source=given.provenance,
        tags=[given.kind] if given.kind in TAGGED_KINDS else [],
        until=_last_day(given.ttl, memory.run.as_of) if given.ttl else None,
        entity=memory.entity(given.entity).slug if given.entity else None,
        private=given.visibility == "private",
    )


def _last_day(ttl: str, now: datetime) -> date:
    """Return the day on which `ttl` runs out."""
    fix = "Give a length such as 30d, 12h or 45m, or a timestamp that is still to come."
    try:
        if duration := _DURATION.fullmatch(ttl.strip()):
            end = now + timedelta(**{_UNITS[duration[2].lower()]: int(duration[1])})
        else:
            end = datetime.fromisoformat(ttl.strip())
        day = end.astimezone().date()
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"ttl cannot be '{excerpt(ttl, 40)}'.", fix) from error
    if day < now.date() or not is_supported_date(day):
        raise InputError(f"That ttl would end on {day}.", fix)
    return day


def _supersede_own_drafts(memory: Memory, result: RememberResult, request: NoteRequest, kind: str) -> list[str]:
    """Let a new fact replace the untouched drafts of its entity and kind that it is like. Return their paths."""
    run = memory.run
    replaced = []
    for similar in result.similar:
        earlier = memory.by_path.get(similar.path)
        if not earlier or Fact(earlier).kind != kind or not same_entity(earlier.entity or "", request.entity or ""):
            continue
        if assistant_may_change(run.workspace, earlier.path):
            outcome = forget_operation.forget(run, earlier.path, superseded_by=result.path, by_assistant=True)
            if not outcome.needs_approval:
                replaced.append(earlier.path)
    return replaced


def _status_text(result: RememberResult, request: NoteRequest, replaced: list[str]) -> str:
    sentences = [_SAVED[result.action]]
    if request.private:
        sentences.append("It is private: only the user can read or forget it.")
    if replaced:
        sentences.append(f"It replaces your draft {listing(replaced)}.")
    if result.proposals:
        sentences.append(f"The earlier note stands until the user approves proposal {listing(result.proposals)}.")
    return " ".join(sentences)


def _find_fact(memory: Memory, fact_id: str) -> Fact:
    note = memory.by_path.get(fact_id)
    if note and note.status == "retired":
        return Fact(note)
    for fact in facts_of([note for note in memory.notebook.notes if fact_id.startswith(note.path)]):
        if fact.id == fact_id:
            return fact
    fix = "Give the id from `remember`, or a `fact_id` from `recall`. Only the user can forget a private fact."
    raise VerbError("not_found", f"There is no fact '{excerpt(fact_id, 120)}'.", fix)


def _propose_withdrawal(run: Run, note: Note, name: str, reason: str | None) -> list[str]:
    """Propose that a fact of a note's table no longer holds. Return the id, unless the user has decided before."""
    change = ProposedChange(kind="fact", target=NOTES + note.path, fact=name, text=_WITHDRAWN)
    proposal = propose(run, change, why=(reason or "").strip() or "An assistant gave no reason.").proposal
    return [proposal.id] if proposal.status == "pending" else []
