"""Finds campaigns: stretches in which much of the work was about one subject, as during a redesign."""

from bisect import bisect_right
from collections import defaultdict

from engineer_brain.core.clock import DAY
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.ranking.likeness import Group
from engineer_brain.insight.ranking.title_words import title_phrases, title_words
from engineer_brain.search.analysis import terms

_FEWEST_WITH_A_PHRASE = 4
_FEWEST_WITH_A_WORD = 15
_SPAN_OF_A_WORD = 21 * DAY  # a word that stays in use for longer is only what the project is about
_LEAST_SHARE_OF_STRETCH = 0.22
_LEAST_SHARE_OF_GROUP = 1 / 3
_COMMITS_OF_A_WHOLE_PIECE = 8
_OPENING_CHARACTERS = 200


def join_campaigns(groups: list[Group]) -> list[Group]:
    """Return the groups of one repository, with those of each campaign as one. The largest campaign chooses first."""
    joined = []
    for campaign in _campaigns([change for group in groups for change in group]):
        members = [group for group in groups if _belongs(group, campaign)]
        if len(members) > 1:
            joined.append([change for group in members for change in group])
            groups = [group for group in groups if group not in members]
    return joined + groups


def _belongs(group: Group, campaign: set[Change]) -> bool:
    """Return whether a group is a step of the campaign. A pull request of many commits stands by itself."""
    if group[0].number and len(group[0].commits) >= _COMMITS_OF_A_WHOLE_PIECE:
        return False
    return group[0] in campaign or len(campaign.intersection(group)) >= _LEAST_SHARE_OF_GROUP * len(group)


def _campaigns(changes: list[Change]) -> list[set[Change]]:
    """Return the changes that name each word or phrase that fills a stretch of the work, the most frequent first."""
    timeline = sorted(changes, key=lambda change: change.started)
    places_by_subject: dict[str, list[int]] = defaultdict(list)
    for place, change in enumerate(timeline):
        for subject in title_words(change) | title_phrases(change):
            places_by_subject[subject].append(place)
    campaigns = []
    for subject, places in sorted(places_by_subject.items()):
        fewest = _FEWEST_WITH_A_PHRASE
        if " " not in subject:
            fewest = max(_FEWEST_WITH_A_WORD, 2 * len(places) // 3)
            places = _busiest_span(places, timeline)
        stretch = places[-1] - places[0] + 1
        if len(places) >= max(fewest, _LEAST_SHARE_OF_STRETCH * stretch):
            described = [change for change in timeline[places[0] : places[-1]] if _opens_with(change, subject)]
            campaigns.append({*described, *(timeline[place] for place in places)})
    return sorted(campaigns, key=len, reverse=True)


def _opens_with(change: Change, subject: str) -> bool:
    """Return whether the start of a change's description names the subject."""
    return f" {subject} " in " ".join(["", *terms(change.description[:_OPENING_CHARACTERS]), ""])


def _busiest_span(places: list[int], timeline: list[Change]) -> list[int]:
    """Return the longest run of these places in the timeline that lies within `_SPAN_OF_A_WORD`."""
    moments = [timeline[place].started for place in places]
    ends = [bisect_right(moments, moment + _SPAN_OF_A_WORD) for moment in moments]
    start = max(range(len(places)), key=lambda start: ends[start] - start)
    return places[start : ends[start]]
