"""Condenses BRAIN.md, the user's parts and ours, into ranked lines for an assistant.

A line with a lower rank matters more: a small budget keeps only the lowest ranks. A line is here only if it can
change what an assistant does, so statistics, patterns and small commits stay in BRAIN.md.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engineer_brain.brain.outline import (
    EXPERTISE,
    GROWTH,
    IDENTITY,
    REPOS,
    SKILLS,
    SPRINT,
    Outline,
    OutlineEntry,
    heading_key,
)
from engineer_brain.core.records.digest import Digest, DigestLine
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import Workspace

CORE_RANK = 3
"""The lines up to this rank fit about 600 tokens, however long BRAIN.md is."""

_WIDTH = 160
_AREA_SUFFIX = " (area)"
_LEVEL_RANKS = {"Strong": 1, "Growing": 2, "Proven but dormant": 6, "Exposure": 9}
_LEVEL_WORDS = {
    "Proven but dormant": r"dormant|rusty",
    "Strong": r"strong|expert|advanced|proficient",
    "Growing": r"growing|intermediate|learning",
    "Exposure": r"exposure|beginner|basic|novice",
}
_IDENTITY_RANKS = {"role": 1, "career goal": 2, "total experience": 4, "primary tools": 5}
# What Brainstack generated under these headings stays in an adopted file, but nothing keeps it current.
_STALE_HEADINGS = ("Active Branches", "Recent Achievements")
_REPO_COLUMNS = {"role": "{}", "contribution level": "{}", "last active": "last active {}", "focus area": "focus: {}"}
# A heading in our sprint block, the label of its lines, and their ranks.
_SPRINT_PARTS = (
    ("In Flight", "In flight", [4, 5, 7]),
    ("Tickets", "Ticket", [5, 7, 9]),
    ("Recent Achievements", "Recently landed", [6, 7, 8]),
)
_SUMMARY_RANKS = [1, 2, 4]
_CONVENTION_RANKS = [4, 4, 4, 5, 5, 6, 7, 8]
"""Those of the most active repository. Each further one's are a rank lower."""


class _SkillLevel(NamedTuple):
    name: str
    level: str
    """A key of `_LEVEL_RANKS`, or the user's own words where they match none."""


def read_digest(workspace: Workspace) -> Digest:
    """Return the digest of the workspace's BRAIN.md. It is empty where there is no such file."""
    return digest_of_profile(read_text(workspace.brain) or "")


def digest_of_profile(text: str) -> Digest:
    """Return the digest of a profile's text."""
    outline = Outline(mask_secrets(text))
    header = {}
    for entry in outline.in_block("updated"):
        label, value = entry.labelled
        header[heading_key(label)] = value
    name = shorten(outline.name or header.get("name", ""), 80)
    lines = (
        *_summary_lines(outline),
        *_identity_lines(outline, name),
        *_expertise_lines(outline),
        *_repo_lines(outline),
        *_convention_lines(outline),
        *_working_style_lines(outline),
        *_current_work_lines(outline),
        *_growth_lines(outline),
    )
    return Digest(name, header.get("last updated") or header.get("measured on", ""), lines)


def _ranked_lines(section: str, texts: Iterable[str], ranks: Iterable[int]) -> Iterator[DigestLine]:
    """Yield a line for each distinct text, with the next of the ranks, until either runs out."""
    for text, rank in zip(dict.fromkeys(texts), ranks, strict=False):
        width = _WIDTH if rank <= CORE_RANK else 2 * _WIDTH
        yield DigestLine(section, shorten(text, width), rank)


def _summary_lines(outline: Outline) -> Iterator[DigestLine]:
    for entry, rank in zip(outline.in_block("summary"), _SUMMARY_RANKS, strict=False):
        yield DigestLine("Summary", shorten(entry.text, 2 * _WIDTH), rank)


def _identity_lines(outline: Outline, name: str) -> Iterator[DigestLine]:
    if name:
        yield DigestLine("Identity", f"Name: {name}", 0)
    unused_ranks = dict(_IDENTITY_RANKS)  # only the first line with a label gets its rank
    skills = {skill.name for skill in _skill_levels(outline)}
    for entry in outline.under(IDENTITY)[:12]:
        label, value = entry.labelled
        key = heading_key(label)
        repeats_skills = key == "primary tools" and skills.issuperset(value.split(", "))
        if value and entry.kind != "row" and not repeats_skills and key not in ("name", "workspace"):
            yield from _ranked_lines("Identity", [entry.text], [unused_ranks.pop(key, 7)])


def _expertise_lines(outline: Outline) -> Iterator[DigestLine]:
    """Yield a line for each level, one for the best known areas, and one for each level in the user's own words."""
    names_by_level: dict[str, list[str]] = {level: [] for level in _LEVEL_RANKS}
    in_own_words = []
    for name, level in _skill_levels(outline):
        if level in names_by_level:
            names_by_level[level].append(name)
        else:
            in_own_words.append(f"{name}: {level}")
    for level, names in names_by_level.items():
        if names:
            yield DigestLine("Expertise", _list_names(level, names), _LEVEL_RANKS[level])

    areas = []
    personal = tuple(f"{repo}/" for repo in _personal_repos(outline))
    for entry in outline.in_block("strong"):
        subject = entry.text.split(": ")[0]
        if subject.endswith(_AREA_SUFFIX) and not subject.startswith(personal):
            areas.append(subject.removesuffix(_AREA_SUFFIX))
    if areas:
        yield DigestLine("Expertise", _list_names("Knows best", areas), 4)
    yield from _ranked_lines("Expertise", in_own_words, [5, 5, 7, 7, 9, 9])


def _skill_levels(outline: Outline) -> list[_SkillLevel]:
    """Return each skill once. What the user says of it comes first and decides, then our map, then our inventory."""
    entries = [*outline.under(SKILLS), *outline.under(EXPERTISE)]
    entries.sort(key=lambda entry: (entry.block is not None, entry.block == "skills"))
    by_name: dict[str, _SkillLevel] = {}
    for entry in entries:
        if skill := _read_skill_level(entry):
            by_name.setdefault(skill.name.casefold(), skill)
    return list(by_name.values())


def _read_skill_level(entry: OutlineEntry) -> _SkillLevel | None:
    """Return the skill that a row of the inventory or a bullet of the map rates, if it rates one."""
    if entry.text and entry.proficiency:
        return _SkillLevel(shorten(entry.text, 50), _level_from_words(entry.proficiency))
    if entry.kind != "item":
        return None
    name = re.split(r":\s|\s[—–-]\s", entry.text)[0]
    if entry.block and name.endswith((" (repository)", _AREA_SUFFIX)):  # they have lines of their own
        return None
    for level in _LEVEL_RANKS:
        if entry.is_under(EXPERTISE, level):
            return _SkillLevel(shorten(name, 50), level)
    return None


def _level_from_words(proficiency: str) -> str:
    """Return the level that a word such as "expert" stands for, or else the words themselves."""
    for level, words in _LEVEL_WORDS.items():
        if re.search(rf"\b({words})\b", proficiency, re.IGNORECASE):
            return level
    return proficiency


def _list_names(label: str, names: list[str]) -> str:
    """Return the label with as many whole names as fit one line."""
    line = f"{label}: {names[0]}"
    for name in names[1:]:
        if len(line) + len(name) > 1.5 * _WIDTH:
            break
        line += f", {name}"
    return line


def _personal_repos(outline: Outline) -> set[str]:
    """Return the repositories that our table marks as personal. A digest is shared, so it names none of them."""
    return {row.text for row in outline.in_block("repos") if row.cells.get("role", "").endswith("(personal)")}


def _repo_lines(outline: Outline) -> Iterator[DigestLine]:
    """Yield a line for each repository. Our row for one wins over the user's."""
    rows: dict[str, OutlineEntry] = {}
    for row in sorted(outline.under(REPOS), key=lambda row: row.block is None):
        if row.kind == "row" and row.text:
            rows.setdefault(row.text.strip("`").casefold(), row)
    for name in _personal_repos(outline):
        rows.pop(name.casefold(), None)
    # The most recently active come first in the file; here a passing fix must not displace a main repository.
    main_first = sorted(rows.values(), key=lambda row: not _is_main_repo(row))
    texts = [_describe_repo(row) for row in main_first]
    yield from _ranked_lines("Repositories", texts, [0, 0, 0, 6, 6, 8, 8, 8, 9, 9, 9, 9])


def _is_main_repo(row: OutlineEntry) -> bool:
    level = row.cells.get("contribution level", "")
    return level.startswith("Strong") and "dormant" not in level


def _describe_repo(row: OutlineEntry) -> str:
    facts = []
    for column, wording in _REPO_COLUMNS.items():
        value = row.cells.get(column, "")
        if value.strip("—"):
            facts.append(wording.format(value))
    if not facts:
        return row.text
    return f"{row.text}: {'; '.join(facts)}"


def _convention_lines(outline: Outline) -> Iterator[DigestLine]:
    """Yield each repository's conventions as a section of its own. The block has the most active first."""
    by_repo: dict[str, list[str]] = {}
    for entry in outline.in_block("conventions"):
        repo, _, text = entry.text.partition(": ")
        if entry.kind == "item" and text:
            by_repo.setdefault(repo, []).append(text)
    for place, (repo, texts) in enumerate(by_repo.items()):
        for text, rank in zip(texts, _CONVENTION_RANKS, strict=False):
            yield DigestLine(f"Conventions in {shorten(repo, 80)}", shorten(text, 2 * _WIDTH), rank + place, repo)


def _working_style_lines(outline: Outline) -> Iterator[DigestLine]:
    style = [entry.text for entry in outline.under("Implementation Style") if entry.kind != "row"]
    yield from _ranked_lines("Working style", style, [2, 3, 4, 4, 4, 6, 6, 6, 8, 8])


def _current_work_lines(outline: Outline) -> Iterator[DigestLine]:
    """Yield what the user wrote about the sprint, then what our block says."""
    repos = {row.text for row in outline.in_block("repos")}
    users_texts = []
    our_items = []
    for entry in outline.under(SPRINT):
        if entry.kind == "row" or entry.is_under("Upcoming Events"):
            continue
        if entry.block:
            is_bare_numbers = entry.is_under("Tickets") and entry.text.partition(": ")[0] in repos
            if entry.kind == "item" and not is_bare_numbers:
                our_items.append(entry)
        elif not any(entry.is_under(title) for title in _STALE_HEADINGS):
            users_texts.append(entry.text)
    yield from _ranked_lines("Current work", users_texts, [4, 6, 6, 8, 8])
    for title, label, ranks in _SPRINT_PARTS:
        texts = [f"{label}: {entry.text}" for entry in our_items if entry.is_under(title)]
        yield from _ranked_lines("Current work", texts, ranks)


def _growth_lines(outline: Outline) -> Iterator[DigestLine]:
    open_goals = [f"Goal: {entry.text}" for entry in outline.under(GROWTH) if entry.checked is False]
    yield from _ranked_lines("Growth", open_goals, [3, 4, 4, 6, 6, 8])
