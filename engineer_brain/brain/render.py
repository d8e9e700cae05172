"""Renders the text of our blocks in BRAIN.md from a profile."""

import re
from collections import defaultdict

from engineer_brain.brain.growth import LogEntry, extend_log
from engineer_brain.brain.outline import SKILLS, Outline
from engineer_brain.core.templates import Templates
from engineer_brain.insight.conventions.rules import Convention
from engineer_brain.insight.expertise.levels import standing
from engineer_brain.insight.profile import Expertise, Profile
from engineer_brain.insight.profile_summary import Summary

PROVEN_BLOCKS = ("summary", "skills", "repos", "strong", "growing", "exposure", "dormant", "conventions")
"""The blocks that say what the whole history proves."""
_OWN_DATE = re.compile(r"[\s>*_-]*last updated\b", re.IGNORECASE)


def render_blocks(
    templates: Templates,
    profile: Profile,
    summary: Summary,
    conventions: dict[str, list[Convention]],
    outline: Outline,
    unchecked: list[str],
    held: list[str],
) -> dict[str, str]:
    """Return the body of every block but the log, by its name.

    `outline` is the file as it stands. A skill that the user has rated there is left out.
    `unchecked` are the repositories whose work is missing, and `held` those for which the old levels are kept.
    """
    rated_by_user = _skills_rated_by_user(outline)
    by_standing: dict[str, list[Expertise]] = {"strong": [], "growing": [], "exposure": [], "dormant": []}
    skills_by_category: dict[str, list[Expertise]] = defaultdict(list)
    for entry in profile.expertise:
        if entry.kind == "skill":
            if entry.name.casefold() in rated_by_user:
                continue
            skills_by_category[entry.category or "Other"].append(entry)
        by_standing[standing(entry)].append(entry)

    def render(template: str, **values: object) -> str:
        return _padded(templates.render(f"brain/{template}.md.j2", profile=profile, **values))

    has_own_date = any(_OWN_DATE.match(line) for line in outline.own_lines)
    levels = {level: render("level", level=level, items=entries) for level, entries in by_standing.items()}
    return levels | {
        "updated": render(
            "updated", named=bool(outline.name), unchecked=unchecked, held=held, has_own_date=has_own_date
        ),
        "summary": render("summary", it=summary),
        "skills": render("skills", categories=skills_by_category),
        "repos": render("repos"),
        "work": render("work"),
        "conventions": render("conventions", conventions=conventions),
        "sprint": render("sprint", tickets=_tickets_by_repo(profile)),
        "patterns": render("patterns"),
    }


def render_log(templates: Templates, profile: Profile, body: str, entries: list[LogEntry]) -> str:
    """Return the Learning Log's body with these entries added. An empty log first gets its opening line."""
    lines = [templates.phrase("brain/log.j2", "entry", entry) for entry in entries]
    if not body.strip():
        lines.insert(0, templates.phrase("brain/log.j2", "opening", profile))
    return extend_log(body, lines)


def _skills_rated_by_user(outline: Outline) -> set[str]:
    """Return the case-folded names in the user's own rows of the inventory that give a level."""
    return {row.text.strip("`").casefold() for row in outline.under(SKILLS) if row.proficiency and not row.block}


def _tickets_by_repo(profile: Profile) -> dict[str, list[str]]:
    """Return the profile's tickets by repository, without which #12 means nothing."""
    tickets: dict[str, list[str]] = defaultdict(list)
    for change in (*profile.in_flight, *profile.achievements):
        for ticket in change.tickets:
            if ticket in profile.tickets and ticket not in tickets[change.repo]:
                tickets[change.repo].append(ticket)
    return tickets


def _padded(body: str) -> str:
    """Return the body between blank lines, without which some renderers and formatters join the markers to it."""
    return f"\n{body.strip()}\n\n"
