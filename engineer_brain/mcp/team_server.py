"""What the team server offers at `/mcp`: the tools of `team-brain mcp`, answered from its database.

Each calls the function of an HTTP route, and takes the role that the route does. There is no workspace, so nothing is
queued, followed or saved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from starlette.types import Receive, Scope, Send

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.templates import Templates
from engineer_brain.mcp import team
from engineer_brain.mcp.definitions import Reply, Tool
from engineer_brain.mcp.http import answer_over_http
from engineer_brain.mcp.server import build_server
from engineer_brain.operations.team.breakdown import require_memories
from engineer_brain.operations.team.initiatives import AttachResult, InitiativeList, MetricsReport
from engineer_brain.operations.team.memories import MemoryChange, Revisions
from engineer_brain.operations.team.pages import render_draft
from engineer_brain.operations.team.queue import overwritten_warning
from engineer_brain.operations.team.recall import TeamRecallResults, memory_result
from engineer_brain.team import wire
from engineer_brain.team.client.breakdown import BreakdownPlan
from engineer_brain.team.client.cache import MAX_CACHED_MEMORIES, CachedInitiative
from engineer_brain.team.server import routes
from engineer_brain.team.server.scope import Caller


@dataclass(frozen=True)
class _Member:
    """Who asks, and where."""

    replica: routes.Replica
    caller: Caller
    identity: wire.Identity


@dataclass(frozen=True)
class _UnsavedBreakdown(BreakdownPlan):
    team: str
    initiative: wire.Initiative
    warnings: list[Notice]


async def answer(
    replica: routes.Replica, caller: Caller, identity: wire.Identity, scope: Scope, receive: Receive, send: Send
) -> None:
    """Answer a member's request, with the tools that their role allows."""
    rank = wire.ROLES.index(identity.member.role)
    tools = [tool for role, tool in _TOOLS if wire.ROLES.index(role) <= rank]
    member = _Member(replica, caller, identity)
    server = build_server("team-brain", team.INSTRUCTIONS, tools, [], context=lambda _: member)
    await answer_over_http(server, scope, receive, send)


def _recall(member: _Member, key: str, query: str, limit: int) -> Reply:
    found = routes.recall(member.caller, member.replica, wire.initiative_key(key), wire.Recall(query, limit))
    results = TeamRecallResults(
        team=member.identity.team,
        initiative=found.initiative,
        query=query,
        mode=found.mode,
        offline=False,
        cached_at=None,
        age_seconds=None,
        results=[memory_result(hit) for hit in found.results],
        guesses=found.guesses,
        queued=[],
        delivered=0,
        warnings=[],
    )
    return Reply(results)


def _remember(member: _Member, key: str, text: str, kind: wire.Kind | None, source_ref: str) -> Reply:
    request = wire.Remember(text, kind, source_ref)
    return _change(member, routes.remember(member.caller, member.replica, wire.initiative_key(key), request))


def _correct(member: _Member, id: int, text: str | None, kind: wire.Kind | None, if_revision: int | None) -> Reply:
    return _change(member, routes.correct(member.caller, member.replica, id, wire.Correct(text, kind, if_revision)))


def _restore(member: _Member, id: int, revision: int | None) -> Reply:
    return _change(member, routes.restore(member.caller, member.replica, id, wire.Restore(revision)))


def _forget(member: _Member, id: int) -> Reply:
    return _change(member, routes.forget(member.caller, id))


def _change(member: _Member, written: wire.Written) -> Reply:
    memory = written.memory
    warnings = []
    if written.action == "updated":
        history = routes.history(member.caller, memory.id)
        if warning := overwritten_warning(memory, history):
            warnings.append(warning)
    return Reply(MemoryChange(member.identity.team, memory.initiative, written.action, memory, 0, 0, warnings))


def _history(member: _Member, id: int) -> Reply:
    found = routes.history(member.caller, id)
    return Reply(Revisions(member.identity.team, found.memory, found.revisions, warnings=[]))


def _attach(member: _Member, key: str, title: str | None, status: str | None) -> Reply:
    initiative = routes.attach(member.caller, wire.initiative_key(key), wire.Attach(title, status))
    return Reply(AttachResult(member.identity.team, initiative, tracker=None, page=None, may_write=True, warnings=[]))


def _initiatives(member: _Member) -> Reply:
    listed = routes.initiatives(member.caller).initiatives
    return Reply(InitiativeList(member.identity.team, listed, followed=[], warnings=[]))


def _breakdown(member: _Member, key: str) -> Reply:
    page = routes.memories(member.caller, wire.initiative_key(key), limit=MAX_CACHED_MEMORIES)
    copy = CachedInitiative(member.identity.team_id, datetime.now(UTC), page.initiative, page.memories)
    require_memories(copy)
    plan, opening, body = render_draft(Templates(), member.identity.team, copy)
    record = _UnsavedBreakdown(**vars(plan), team=member.identity.team, initiative=page.initiative, warnings=[])
    return Reply(record, f"{opening}\n{body}")


def _metrics(member: _Member, key: str | None, days: int) -> Reply:
    if key is not None:
        key = wire.initiative_key(key)
    found = routes.metrics(member.caller, key, days)
    return Reply(MetricsReport(**vars(found), team=member.identity.team, key=key, warnings=[]))


# A tool -> the route whose role it takes, and its function. `sync` is left out, since it renews a workspace's copies.
_ANSWERS: dict[str, tuple[str, Callable[..., Reply]]] = {
    "recall": ("recall", _recall),
    "remember": ("remember", _remember),
    "correct": ("correct", _correct),
    "history": ("history", _history),
    "restore": ("restore", _restore),
    "forget": ("forget", _forget),
    "attach": ("attach", _attach),
    "initiatives": ("initiatives", _initiatives),
    "breakdown": ("memories", _breakdown),
    "metrics": ("metrics", _metrics),
}
_OWN_DESCRIPTIONS = {
    "attach": "Open an initiative for the team if it is new, or change its title or status.",
    "breakdown": "Draft stories, spikes and open questions from an initiative's memories. Keep the citations.",
}


def _on_the_server(tool: Tool[Any]) -> tuple[wire.Role, Tool[_Member]]:
    """Return the role that a tool of `team-brain mcp` takes here, and the tool as it is answered here."""
    route, function = _ANSWERS[tool.name]
    role = wire.ROUTES[route].role
    assert role

    def call(member: _Member, **values: Any) -> Reply:
        if values.get("id", 0) > routes.MAX_INTEGER:
            raise InputError("That is no memory's id.", "Take one from `recall`.")
        caller = replace(member.caller, required_role=role)  # each transaction checks it again
        return function(replace(member, caller=caller), **values)

    offer = tool.offer._replace(description=_OWN_DESCRIPTIONS.get(tool.name, tool.description))
    return role, Tool(tool.verb, offer, call)


_TOOLS = [_on_the_server(tool) for tool in team.TOOLS if tool.name in _ANSWERS]
