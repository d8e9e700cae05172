"""Labels each commit of a repository with the skills and areas that are a real part of it.

It runs within the scan, so that the index keeps the labels.
"""

import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from engineer_brain.core.records.activity import Activity, Commit, OthersSample
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.expertise.areas import SIDE_AREAS, area_name, find_deep_areas, is_named_after, subsystem
from engineer_brain.insight.expertise.evidence import routine_reason
from engineer_brain.insight.expertise.skills import CATEGORY, skills_of
from engineer_brain.insight.expertise.technologies import technologies_of
from engineer_brain.insight.expertise.terms import Work, find_terms
from engineer_brain.insight.expertise.words import key_of, keys_in_name, stem_of, words_in
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.records import FactStore

_COMMITS_SEARCHED = 1500  # the newest, for areas; all are then labelled
_REAL_SHARE = 0.2
_MANY_FILES = 5  # so many are a real part at half that share
_MOST_FILES_FOR_ONE = 3  # in a commit with more, no one file is a real part
_COMMITS_TO_OWN_LANGUAGE = 3
_COMMITS_TO_TAKE_NAME = 3
_HEADERS = (".h", ".hpp")  # they change along with the files that have the code


class _File(NamedTuple):
    skills: tuple[str, ...]
    area: str | None
    is_test: bool
    is_code: bool
    is_flat: bool
    """It is code that no folder gives an area, or that lies at the top of the main package."""


def label_commits(
    repo: str, own: list[Commit], reviewed: list[Commit], others: OthersSample, store: FactStore
) -> dict[str, int]:
    """Set the `skills` and `areas` of the user's commits and reviews, and return their share of each area.

    The share is in percent of everyone's commits to the area in the stretch that `others` covers.
    """
    own = [commit for commit in own if not routine_reason(commit)]
    reviewed = [commit for commit in reviewed if not routine_reason(commit)]
    labeller = _Labeller(repo, own[:_COMMITS_SEARCHED], others)
    _set_labels(own + reviewed, labeller, store("labels", labeller.rules))
    if not others.since:
        return {}
    mine = Counter(area for commit in own if commit.authored >= others.since for area in commit.areas)
    sampled = Counter(area for commit in others.commits for area in labeller.areas_of(commit))
    return {area: _share(count, sampled[area], others) for area, count in sorted(mine.items())}


def _set_labels(commits: list[Commit], labeller: "_Labeller", stored: StoredFacts) -> None:
    """Set each commit's `skills` and `areas`, from the index unless its files have moved since they were stored."""
    known = stored.load_by_hash()
    new = {}
    for commit in commits:
        key = commit.hash
        if commit.moved_paths:
            key += str(zlib.crc32(repr(commit.moved_paths).encode()))
        labels = known.get(key)
        if labels is None:
            labels = commit.skills or labeller.skills_of(commit), labeller.areas_of(commit)
            if commit.paths is not None:
                new[key] = labels
        commit.skills, commit.areas = map(tuple, labels)
    stored.save_by_hash(new)


def label_dependencies(activity: Activity) -> None:
    """Settle the technologies of the user's work by the manifests, which may add one or rule a likely one out."""
    for commit in activity.commits + activity.reviewed:
        if commit.skills and commit.repo in activity.dependencies.manifests:
            others = set(commit.skills) - technologies_of(commit)
            commit.skills = tuple(sorted(others | technologies_of(commit, activity.dependencies)))


def _share(mine: int, sampled: int, others: OthersSample) -> int:
    """Return the user's percentage. Where only a sample was read, one more commit is taken to be in it, to be safe."""
    theirs: float = sampled
    if others.total > len(others.commits):
        theirs = (sampled + 1) * others.total / len(others.commits)
    return round(100 * mine / (mine + theirs))


class _Labeller:
    """Knows the areas that the user's work in one repository falls into.

    Many commits change the same files, so what files alone decide is worked out once.
    """

    def __init__(self, repo: str, commits: list[Commit], others: OthersSample) -> None:
        self._repo = repo
        self._deep_areas = find_deep_areas(repo, (commit.current_paths for commit in commits))
        self._file = cache(self._describe_file)
        self._places = cache(self._find_places)
        self._file_skills = cache(self._find_file_skills)
        self._languages = self._find_languages(commits)
        work = [Work(commit, *self._places(commit.current_paths, commit.statuses)) for commit in commits]
        for commit in commits:
            commit.skills = self.skills_of(commit)  # a skill keeps its name from becoming an area too
        self._terms = find_terms(work, others, _taken_keys(repo, work))

    @property
    def rules(self) -> object:
        """All that a label depends on beside its commit."""
        return sorted(self._deep_areas), sorted(self._languages), sorted(self._terms.items())

    def areas_of(self, commit: Commit) -> tuple[str, ...]:
        folders, stems = self._places(commit.current_paths, commit.statuses)
        names = {area_name(self._repo, folder) for folder in folders}
        for key in self._terms.keys() & (*stems, *map(key_of, words_in(commit.subject))):
            names.add(f"{self._repo}/{self._terms[key]}")
        return tuple(sorted(names))

    def skills_of(self, commit: Commit) -> tuple[str, ...]:
        skills = self._file_skills(commit.paths or (), commit.statuses, self._languages)
        if skills:  # else it only moves files, or has no code
            skills = skills | technologies_of(commit)
        return tuple(sorted(skills))

    def _find_file_skills(self, paths: tuple[str, ...], statuses: str, languages: frozenset[str]) -> set[str]:
        """Return the skills that files show. Adjusting a test proves only one of the user's own `languages`."""
        counts: dict[str, int] = {}
        total = 0
        for path, status in _changed_files(paths, statuses):
            file = self._file(path)
            total += bool(file.skills)
            for skill in file.skills:
                if not file.is_test or status == "A" or skill in languages or _is_practice(skill):
                    counts[skill] = counts.get(skill, 0) + 1
        return {skill for skill, count in counts.items() if _is_real_part(count, total) or _is_practice(skill)}

    def _find_languages(self, commits: list[Commit]) -> frozenset[str]:
        """Return the user's most used language, and those in which they often do more than adjust tests."""
        used: Counter[str] = Counter()
        written: Counter[str] = Counter()
        for commit in commits:
            used.update({skill for path in commit.paths or () for skill in self._file(path).skills})
            written.update(self._file_skills(commit.paths or (), commit.statuses, frozenset()))
        most = max((count for skill, count in used.items() if not _is_practice(skill)), default=0)
        return frozenset(skill for skill in used if used[skill] == most or written[skill] >= _COMMITS_TO_OWN_LANGUAGE)

    def _describe_file(self, path: str) -> _File:
        area = subsystem(path, self._repo, self._deep_areas)
        kind = kind_of(path)
        is_code = kind == "source" and area not in SIDE_AREAS and not path.endswith(_HEADERS)
        is_flat = area is None or is_named_after(self._repo, area)
        return _File(skills_of(path), area, kind == "test", is_code, is_flat and is_code)

    def _find_places(self, paths: tuple[str, ...], statuses: str) -> tuple[set[str], dict[str, str]]:
        """Return the `folders` and `stems` of the `Work` on these files."""
        files = {path: self._file(path) for path, _ in _changed_files(paths, statuses)}
        code = [path for path, file in files.items() if file.is_code]
        counts: dict[str | None, int] = {}
        for file in files.values():
            only_follows_code = code and (file.is_test or file.area == "docs")
            if (file.area or file.is_code) and not only_follows_code:
                counts[file.area] = counts.get(file.area, 0) + 1
        total = sum(counts.values())
        folders = {area for area, count in counts.items() if area and _is_real_part(count, total)}
        if len(code) > _MOST_FILES_FOR_ONE:
            return folders, {}
        stems = [stem_of(path) for path in code if files[path].is_flat]
        return folders, {key_of(stem): stem for stem in stems}


def _taken_keys(repo: str, work: list[Work]) -> set[str]:
    """Return the keys that name a topic already: the repository, a skill, or a folder that the user often works in."""
    taken = {key_of(repo.rpartition("/")[2])}
    folders: Counter[str] = Counter()
    for each in work:
        taken.update(map(key_of, each.commit.skills))
        folders.update(each.folders)
    for folder, count in folders.items():
        if count >= _COMMITS_TO_TAKE_NAME:
            taken.update(*map(keys_in_name, folder.split("/")))
    return taken


def _changed_files(paths: tuple[str, ...], statuses: str) -> Iterable[tuple[str, str]]:
    """Return each of a commit's paths with its status, but for the files that it only moves."""
    files = zip(paths, statuses.ljust(len(paths), "M"), strict=True)
    if "R" not in statuses:
        return files
    return [(path, status) for path, status in files if status != "R"]


def _is_practice(skill: str) -> bool:
    """Return whether a skill is one such as testing, which one file among many shows."""
    return CATEGORY[skill] == "Practices"


def _is_real_part(files: int, total: int) -> bool:
    """Return whether so many of a commit's files are more than a touch in passing."""
    share = _REAL_SHARE / 2 if files >= _MANY_FILES else _REAL_SHARE
    return files >= share * total
