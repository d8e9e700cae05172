"""Finds the changes that make up one piece of work: by what they cite, and else by how alike they are."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from engineer_brain.insight.changes.change import Change, weightiest_first
from engineer_brain.insight.changes.footprint import role_of
from engineer_brain.insight.ranking.campaigns import join_campaigns
from engineer_brain.insight.ranking.likeness import Group, join_alike
from engineer_brain.insight.ranking.title_words import title_words

_SERIES = re.compile(
    r"""^\[?(?P<name>[^\W\d][\w ./+-]{1,40}?),?\ (?:part\ |\#)?\d{1,2}[a-z]?(?:\]|\ [-–:]|:)  # [Queues 3] …
      | ^(?P<title>.{6,}?)[\s,:(\[-]+(?:(?:part|pt\.?|step|phase)\ \d{1,2}|\d{1,2}/(?:\d{1,2}|n))\b  # … (part 2), … 2/5
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PROPOSAL = re.compile(r"\b(?:[A-Z]{1,3}(?:IP|EP)|ADR)[- ]\d+\b")  # a numbered design, such as KIP-848
_FOLLOWS_UP = re.compile(
    r"(?i)\b(?:follow(?:s|ing)?[ -]?up|regress\w+|introduced|builds on|stacked on|continu\w+)\b[^\n.]{0,30}?"
    r"(?:(?:#|/pull/|/merge_requests/)(?P<number>\d+)|\b(?P<hash>[0-9a-f]{7,40})\b)"
)
_LEAST_SHARE_IN_NEW_FILES = 0.6
LARGE_GROUP = 8


class Series(NamedTuple):
    name: str
    title: str
    """What the title says of this one part, if anything."""


def related_groups(changes: list[Change]) -> list[Group]:
    """Return groups that hold each change once, their leads first. Only a ticket or an epic spans repositories."""
    linked: dict[str, list[Group]] = defaultdict(list)
    for group in _linked_groups(weightiest_first(changes)):
        linked[group[0].repo].append(group)
    groups = []
    for own in linked.values():
        groups += join_campaigns(join_alike(own))
    return [_lead_first(group) for group in groups]


def read_series(change: Change) -> Series | None:
    """Return the numbered series that the change's title puts it in."""
    found = _SERIES.match(change.title[:200])
    if not found:
        return None
    name = (found["name"] or found["title"]).rstrip(" -–")
    return Series(name, change.title[found.end() :].lstrip(" )]:,-–"))


def _linked_groups(changes: list[Change]) -> list[Group]:
    """Return the changes in groups that share a link, the group of the weightiest first."""
    creators = _creators(changes)
    group_of = {change: [change] for change in changes}
    first_with: dict[Hashable, Change] = {}
    for change in changes:
        for link in (*_links_of(change), *_cited_by(change), *_created_for(change, creators)):
            group, other = group_of[change], group_of[first_with.setdefault(link, change)]
            if group is not other:
                other += group
                group_of.update(dict.fromkeys(group, other))
    distinct = {id(group): group for group in group_of.values()}
    return [weightiest_first(group) for group in distinct.values()]


def _links_of(change: Change) -> Iterator[Hashable]:
    """Yield what names the change, and the epic, ticket, issue, proposal or series that it is a part of."""
    yield change
    if change.number:
        yield change.repo, f"#{change.number}"
    for commit in change.commits:
        yield commit.hash[:7]
    if change.ticket and change.ticket.parent:
        yield change.ticket.parent.key
    if change.ticket_key:
        yield change.ticket_key
    elif change.tickets:
        yield change.repo, change.tickets[0]
    if proposal := _PROPOSAL.search(change.title):
        yield change.repo, proposal[0].replace(" ", "-")
    if series := read_series(change):
        yield change.repo, "series", series.name.casefold()


def _cited_by(change: Change) -> Iterator[Hashable]:
    """Yield the pull request or commit that the change says it follows up. A second would tie unrelated work."""
    found = _FOLLOWS_UP.search(f"{change.title}\n{change.description[:2000]}")
    if found and found["number"]:
        yield change.repo, f"#{found['number']}"
    elif found:
        yield found["hash"][:7]


def _creators(changes: list[Change]) -> dict[tuple[str, str], Change]:
    """Return the feature that created each of the product's new files."""
    creators = {}
    for change in changes:
        if change.type != "feat":
            continue
        for commit in change.commits:
            creators.update({(change.repo, path): change for path in commit.new_paths})
    return creators


def _created_for(change: Change, creators: dict[tuple[str, str], Change]) -> Iterator[Change]:
    """Yield the feature in whose new files this change mostly lies, unless it is a feature itself."""
    paths = [path for path in change.paths if role_of(path) == "product"]
    counts = Counter(creators.get((change.repo, path)) for path in paths)
    for creator, count in counts.items():
        if creator and change.type != "feat" and count >= _LEAST_SHARE_IN_NEW_FILES * len(paths):
            yield creator


def _lead_first(group: Group) -> Group:
    """Return the group by weight. A large one is led by a weighty, early change that names what it is about."""
    group = weightiest_first(group)
    if len(group) < LARGE_GROUP:
        return group
    words = {change: title_words(change) for change in group}
    uses = Counter(word for change in group for word in words[change])

    starts = sorted(change.started for change in group)

    def fitness(change: Change) -> float:
        most_shared = max((uses[word] for word in words[change]), default=1)
        later = len(group) - bisect_right(starts, change.started)
        return change.weight * (1 + 2 * most_shared / len(group)) * (1 + 0.5 * later / len(group))

    lead = max(group, key=fitness)
    return [lead, *(change for change in group if change is not lead)]
