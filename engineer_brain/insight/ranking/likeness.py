"""Joins changes whose titles share rare words, the more readily if they share files and days too."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from math import log, sqrt

from engineer_brain.core.clock import local_day
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.footprint import role_of
from engineer_brain.insight.ranking.title_words import title_words

_LEAST_LIKENESS = 0.36

Group = list[Change]


class _Vector:
    """Words, files or days with their weights, to which others can be added."""

    def __init__(self) -> None:
        self.weights: dict[Hashable, float] = defaultdict(float)
        self._squared_length = 0.0

    def add(self, weights: dict[Hashable, float]) -> None:
        for key, weight in weights.items():
            self._squared_length += weight * (weight + 2 * self.weights[key])
            self.weights[key] += weight

    def cosine(self, other: "_Vector") -> float:
        shared = self.weights.keys() & other.weights.keys()
        if not shared:
            return 0
        product = sum(self.weights[key] * other.weights[key] for key in self.weights if key in shared)
        return product / sqrt(self._squared_length * other._squared_length)


class _Cluster:
    """Changes that go together, with the sums of their words, files and days."""

    def __init__(self) -> None:
        self.changes: Group = []
        self.vectors = self.words, self.files, self.days = _Vector(), _Vector(), _Vector()

    def add(self, changes: Group, weights: list[dict[Hashable, float]]) -> None:
        self.changes += changes
        for vector, added in zip(self.vectors, weights, strict=True):
            vector.add(added)

    def likeness(self, other: "_Cluster") -> float:
        """Return how alike two clusters are. Without a rare word in common, shared files and days mean nothing."""
        return self.words.cosine(other.words) * (0.6 + self.files.cosine(other.files) + self.days.cosine(other.days))


def join_alike(groups: list[Group]) -> list[Group]:
    """Return the groups of one repository, each joined to the weightier one that is most like it, if any is enough."""
    features = {change: _features(change) for group in groups for change in group}
    uses = Counter[Hashable]()
    for views in features.values():
        for view in views:
            uses.update(view)
    clusters = []
    for group in groups:
        clusters.append(_Cluster())
        for change in group:
            clusters[-1].add([change], [_by_rarity(view, uses, len(features)) for view in features[change]])
    for _ in range(2):  # what was too far from a lead may be near the group that has formed around it
        clusters = _join_once(clusters)
    return [cluster.changes for cluster in clusters]


def _join_once(clusters: list[_Cluster]) -> list[_Cluster]:
    kept: list[_Cluster] = []
    places_by_word: dict[Hashable, set[int]] = defaultdict(set)
    for cluster in clusters:
        places: set[int] = set()
        for word in cluster.words.weights:
            places |= places_by_word[word]
        likeness = {place: cluster.likeness(kept[place]) for place in sorted(places)}
        place = max(likeness, key=lambda place: likeness[place], default=0)
        if likeness.get(place, 0) >= _LEAST_LIKENESS:
            kept[place].add(cluster.changes, [vector.weights for vector in cluster.vectors])
        else:
            place = len(kept)
            kept.append(cluster)
        for word in cluster.words.weights:
            places_by_word[word].add(place)
    return kept


def _features(change: Change) -> tuple[list[Hashable], ...]:
    """Return the words of a change's title and scope, its handwritten files, and the days on which it was worked on."""
    files = [path for path in change.paths if role_of(path) not in ("changelog", "other")]
    days = {commit.day for commit in change.commits} or {local_day(change.started)}
    return [*sorted(title_words(change))], [("file", path) for path in sorted(files)], [*sorted(days)]


def _by_rarity(keys: list[Hashable], uses: Counter[Hashable], total: int) -> dict[Hashable, float]:
    """Return the keys with weights of unit length, in which a key counts more the fewer changes have it."""
    weights = {key: log(1 + total / uses[key]) for key in keys}
    length = sqrt(sum(weight**2 for weight in weights.values()))
    return {key: weight / length for key, weight in weights.items()}
