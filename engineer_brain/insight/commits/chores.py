"""Recognises the commits that a report folds away: dependency bumps, typo fixes and generated files."""

import re
from collections.abc import Sequence
from typing import Literal

from engineer_brain.core.records.activity import Commit
from engineer_brain.core.text.commit_messages import split_number
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.commits.prefix import read_prefix

Chore = Literal["dependencies", "typos", "generated"]

_DEPENDENCIES = re.compile(
    r"(?:bump|update|upgrade|refresh|pin)[ds]?\b.*"
    r"\b(?:dependenc(?:y|ies)|deps|requirements|lock ?files?|pre-commit hooks)$"
    r"|(?:bump|update|upgrade)[ds]? (?:dependency )?\S+(?: \S+)? (?:from \S+ )?to v?\^?\d|bump (?!.*version)\S+$"
    r"|lock file maintenance|\[pre-commit\.ci\]",
    re.IGNORECASE,
)
_TYPO = re.compile(r"(?:\S+ ){0,3}(?:typos?|spelling|misspell\w*)\b(?! (?:tolera|check|detect|correct|suggest))", re.I)
_GENERATED = re.compile(
    r"(?:re-?generated?|re-?ran|ran|run|apply|applied) (?:cog|black|ruff|prettier|gofmt|rustfmt|codegen|formatt\w+)\b"
    r"(?: \w+)?$|re-?generated?\b|update[ds]? (?:\S+ )?snapshots?$|(?:black|cog|ruff|lint|fmt|format(?:ting)?)$"
    r"|(?:prepare|start) (?:for )?(?:the )?next (?:development|dev|snapshot)(?: version| iteration| cycle)?\.?$",
    re.IGNORECASE,
)
_EMPTY_WORDS = re.compile(
    r"(?:wip|tmp|temp|fix(?:es|up)?|updates?|changes|more|oops|\W*)$|(?:fixup|squash|amend)!", re.I
)
_REVERTED_HASH = re.compile(r"reverts commit ([0-9a-f]{7,64})")
_REVERTED_SUBJECT = re.compile(r"revert(?:\(.*?\))?!?:? \"?(.+?)\"?$", re.IGNORECASE)


def chore_of(subject: str, paths: Sequence[str]) -> Chore | None:
    """Return which kind of chore a commit is, or None if it is none."""
    prefix = read_prefix(split_number(subject)[0])
    if prefix.type == "feat":
        return None
    text = prefix.text[:200]
    path_kinds = {kind_of(path) for path in paths}
    is_declared = prefix.scope in ("deps", "deps-dev", "dependencies") or subject.lower().startswith("deps: ")
    if is_declared or _DEPENDENCIES.match(text) or path_kinds == {"lock"}:
        return "dependencies"
    if _TYPO.match(text) and not text.lower().startswith(("add", "support")):
        return "typos"
    is_fix = prefix.type == "fix"
    if _GENERATED.match(text) and not (is_fix and "source" in path_kinds):
        return "generated"
    if path_kinds and path_kinds <= {"generated", "lock"} and not is_fix:
        return "generated"
    return None


def says_nothing(text: str) -> bool:
    """Return whether a subject cannot stand for a piece of work, as "wip" and "fixup! …" cannot."""
    return bool(_EMPTY_WORDS.match(text))


def without_reverted(commits: list[Commit]) -> list[Commit]:
    """Return the commits, less each revert and the commit that it undoes.

    The newest revert is paired first, so that reverting a revert leaves the original standing.
    """
    cancelled: set[Commit] = set()
    reverts = [commit for commit in commits if commit.subject[:7].lower().startswith(("revert", "reapply"))]
    for revert in sorted(reverts, key=lambda commit: -commit.authored):
        if revert not in cancelled and (original := _find_reverted(revert, commits, cancelled)):
            cancelled |= {original, revert}
    return [commit for commit in commits if commit not in cancelled]


def _find_reverted(revert: Commit, commits: list[Commit], cancelled: set[Commit]) -> Commit | None:
    """Return the commit that `revert` names by hash or subject. Both must have landed, or neither."""
    named_hash = _REVERTED_HASH.search(revert.body)
    quoted = _REVERTED_SUBJECT.match(split_number(revert.subject)[0])
    named_subject = split_number(quoted[1])[0] if quoted else None
    for commit in commits:
        if commit.repo != revert.repo or commit.landed != revert.landed:
            continue
        if commit.authored > revert.authored or commit in cancelled:
            continue
        if named_hash and commit.hash.startswith(named_hash[1]):
            return commit
        if split_number(commit.subject)[0] == named_subject:
            return commit
    return None
