"""An accomplishment: a piece of work as its author would name it, such as a feature with its follow-up fixes."""

from dataclasses import dataclass, replace
from functools import cached_property

from engineer_brain.core.records.findings import Ticket, TicketParent
from engineer_brain.insight.changes.change import Change, Evidence, commits_of, weightiest_first
from engineer_brain.insight.changes.footprint import Footprint
from engineer_brain.insight.changes.weights import damped, evidence_of_days, strongest_first
from engineer_brain.insight.ranking.annotations import Annotation, Annotations, merge_annotations
from engineer_brain.insight.ranking.related import LARGE_GROUP, related_groups

_HIGHLIGHTS = 5
_WEIGHT_OF_A_FEATURE = 3.5
_LEAST_SHARE_OF_THE_FIRST = 1 / 16
_LEAST_HIGHLIGHT_WEIGHT = 0.9  # about a one-line fix. Below it are small changes to docs, tests and tooling


@dataclass(frozen=True, eq=False)
class Accomplishment:
    """One or more related changes."""

    changes: list[Change]
    """Its changes: the one that it is named after, then the rest by weight."""
    annotation: Annotation = Annotation()  # noqa: RUF009 - frozen
    """What the user said of it."""

    @property
    def lead(self) -> Change:
        return self.changes[0]

    @property
    def is_chosen(self) -> bool:
        """Whether the user made it a highlight, as they also do by saying what its impact was."""
        return not self.annotation.dropped and (self.annotation.pinned or bool(self.annotation.impact))

    @property
    def ticket(self) -> Ticket | TicketParent | None:
        """The epic that several of its tickets share, or else the ticket that several of its changes do."""
        ticket = self.lead.ticket
        if not ticket:
            return None
        others = [change.ticket for change in self.changes[1:] if change.ticket]
        if ticket.parent and any(other.parent == ticket.parent and other != ticket for other in others):
            return ticket.parent
        return ticket if ticket in others else None

    @cached_property
    def evidence(self) -> tuple[Evidence, ...]:
        """The lead's evidence, with what the extent of the whole adds to it."""
        if len(self.changes) == 1:
            return self.lead.evidence
        commits = commits_of(self.changes)
        footprint = Footprint(commits)
        lines = None if footprint.is_estimate or not commits else footprint.written_lines
        others = self.changes[1:]
        substance = sum(min(1, change.weight / 4) for change in others)
        lead_size = sum(each.points for each in self.lead.evidence if each.reason == "size")
        whole = [
            Evidence("follow_ups", 0.22 * damped(substance, 1, 30), len(others)),
            Evidence("size", (lead_size + 0.25 * damped(footprint.size, 20, 8000)) / 2, lines),
            evidence_of_days(commits),
        ]
        return strongest_first([*self.lead.evidence, *whole])

    @cached_property
    def weight(self) -> float:
        if len(self.changes) == 1:
            return self.lead.weight
        return float(2 ** sum(each.points for each in self.evidence))


def accomplishments_of(changes: list[Change], annotations: Annotations | None = None) -> list[Accomplishment]:
    """Return accomplishments that hold each change once, weightiest first. A chore is related to nothing."""
    work = [change for change in changes if change.is_own_or_directed]
    shown = {change.as_written or change: change for change in work}  # a new title regroups nothing
    groups = []
    for group in _with_main_parts_apart(related_groups(list(shown))):
        groups.append([shown[change] for change in group])
    groups += [[change] for change in changes if not change.is_own_or_directed]
    found = []
    for group in groups:
        if annotations:
            found += _annotated(group, annotations)
        else:
            found.append(Accomplishment(group))
    return sorted(found, key=lambda accomplishment: -accomplishment.weight)


def choose_highlights(accomplishments: list[Accomplishment]) -> list[Accomplishment]:
    """Return those that the user chose, then the weightiest of the others, up to five in all."""
    chosen = [each for each in accomplishments if each.is_chosen]
    candidates = []
    for each in accomplishments:
        if each.lead.is_own_or_directed and not each.is_chosen and not each.annotation.dropped:
            candidates.append(each)
    heaviest = max((each.weight for each in candidates), default=0)
    least = min(_WEIGHT_OF_A_FEATURE, max(_LEAST_HIGHLIGHT_WEIGHT, _LEAST_SHARE_OF_THE_FIRST * heaviest))
    notable = [each for each in candidates if each.weight >= least]
    others = notable if notable or chosen else candidates[:1]
    return chosen + others[: max(0, _HIGHLIGHTS - len(chosen))]


def _with_main_parts_apart(groups: list[list[Change]]) -> list[list[Change]]:
    """Return the groups, with a part on its own where it would be a far better highlight than the last of the five.

    A part of a small group needs its own changelog entry. A large group is only split where little else is notable.
    """
    weights = sorted((group[0].weight for group in groups), reverse=True)[:_HIGHLIGHTS]
    weights += [0] * (_HIGHLIGHTS - len(weights))
    has_room = weights[-1] < _WEIGHT_OF_A_FEATURE
    parts = []
    for group in groups:
        news = [change for change in group[1:] if _is_news(change)]
        if len(group) < LARGE_GROUP:
            parts += [change for change in news if change.has("changelog")]
        elif has_room:
            parts += news
    apart = []
    for part, rival in zip(weightiest_first(parts), reversed(weights), strict=False):
        if part.weight >= max(_WEIGHT_OF_A_FEATURE, 1.5 * rival):
            apart.append(part)
    kept = [[change for change in group if change not in apart] for group in groups]
    return kept + [[part] for part in apart]


def _is_news(change: Change) -> bool:
    return change.type == "feat" or change.has("breaking") or change.has("behaviour")


def _annotated(group: list[Change], annotations: Annotations) -> list[Accomplishment]:
    """Return the group with what the user said of it. A change that they chose leads it, and a second stands alone."""
    alone = [Accomplishment([change], annotations.of_change(change) or Annotation()) for change in group]
    chosen = [each for each in alone if each.is_chosen]
    if chosen:
        taken = [each.lead for each in chosen]
        group = [taken[0], *weightiest_first(change for change in group if change not in taken)]
    return [Accomplishment(group, _said_of(group, annotations)), *chosen[1:]]


def _said_of(group: list[Change], annotations: Annotations) -> Annotation:
    """Return what the user said of a group's lead or else of its tickets, their epics, or a theme that it was."""
    said = [annotations.of_change(group[0])]
    for change in group:
        said += [annotations.of_ticket(key) for key in change.tickets]
        if change.ticket and change.ticket.parent:
            said.append(annotations.of_ticket(change.ticket.parent.key))
        said.append(annotations.of_theme(change.title))
    found = [each for each in said if each]
    if not found:
        return Annotation()
    merged = merge_annotations(found)
    return replace(merged, dropped=merged.dropped and not found[0].pinned)
