"""What the English of a subject says about a commit. Words are looked up in tables, to keep long histories fast."""

import re
from functools import lru_cache
from typing import NamedTuple

from engineer_brain.insight.prefix import by_word


class Wording(NamedTuple):
    action: str | None
    """What the leading verb does: a type, or `upgrade`, `remove`, `permit`, `guard` or `change`."""
    topic: str | None
    """What the subject is about, where that is not the product's behaviour: a type, or `prose`."""
    symptom: bool
    """It names something that went wrong."""
    condition: bool
    """It says when something happens, as fixes do."""
    novelty: bool
    """It names something that a user gains."""
    tidying: bool
    """It names the inner order of the code."""


_ACTIONS = by_word(
    {
        "feat": "add implement introduce support expose initial new feature",
        "fix": "fix bugfix hotfix correct correctly properly ensure handle prevent don't dont doesn't respect resolve "
        "repair preserve restore escape workaround guard honor honour tolerate sanitize should never always catch",
        "refactor": "refactor rename move extract simplify split consolidate restructure reorganize reorganise cleanup "
        "clean tidy unify decouple centralize factor modularize deprecate separate rework relocate reorder",
        "perf": "speed speedup optimize optimise cache memoize lazy lazily accelerate parallelize",
        "docs": "document clarify reword rephrase explain describe mention",
        "test": "test",
        "style": "reformat lint",
        "revert": "revert",
        "upgrade": "bump upgrade downgrade relock unpin regenerate",
        "remove": "remove delete drop",
        "permit": "allow enable accept provide let create export show display configure",
        "guard": "avoid skip ignore only exclude keep check normalize strip disable throw raise return apply force "
        "stop close wrap cast reject retry reset clear emit pass quote account wait",
        "change": "update use change make improve replace set switch adjust tweak rewrite convert migrate align merge",
    }
)
_TOPICS = by_word(
    {
        "docs": "docstring docstrings jsdoc jsdocs godoc rustdoc javadoc doctest doctests",
        "prose": "docs doc documentation readme comment comments tutorial guide spelling grammar",
        "test": "test tests testcase testcases testsuite e2e flaky coverage",
        "style": "lint lints linter linters linting eslint tslint prettier black ruff flake8 pylint isort clippy gofmt "
        "rustfmt fmt golangci pep8 mypy pyright pre-commit",
        "chore": "ci deps lockfile dependabot renovate makefile gitignore",
        "perf": "performance perf faster speedup",
    }
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SYMPTOMS = _words(
    "fix fixed fixing bug bugs bugfix crash crashes crashing panic panics broken breaks regression incorrect "
    "incorrectly wrong correct correctly properly fails failing leak leaks race deadlock hang hangs should shouldn't "
    "doesn't isn't wasn't can't cannot undefined nil invalid missing longer was"
)
_CONDITIONS = _words("when if not during before after unless even only is are error errors empty null")
_NOVELTIES = _words("support option options flag command ability new now can custom configurable api endpoint")
_TIDYINGS = _words(
    "unused unneeded unnecessary redundant dead obsolete deprecated legacy duplicated leftover useless helper helpers "
    "util utils utility utilities internal internals refactor refactored refactoring cleanup favor favour simplify"
)
_FILLERS = _words("also just now finally actually further slightly minor small some more a an the quick various wip")
_OBJECT_ENDS = _words("for to in on of when if with from and that by as so during after before at without via not")
_WORD = re.compile(r"[a-z0-9][\w'-]*(?:[./][\w'-]+)*|[,;+]")
_ASIDE = re.compile(r"`[^`]*`|[(\[][^()\[\]]*[)\]]|\b(?:this )?(?:fix(?:es)?|closes?|refs?) #\d+")


def read_wording(text: str, scope: str | None) -> Wording:
    lowered = text.lower().replace("’", "'").replace("do not ", "don't ")
    words = _WORD.findall(_ASIDE.sub(" ", lowered))
    start = next((index for index, word in enumerate(words) if word not in _FILLERS), 0)
    action = _action_of(words[start]) if words else None
    if action is None and scope:
        action = _action_of(scope.lower())
    said = frozenset(words)
    return Wording(
        action,
        _topic_of(words[start:]),
        not said.isdisjoint(_SYMPTOMS),
        not said.isdisjoint(_CONDITIONS),
        not said.isdisjoint(_NOVELTIES) or " --" in f" {text}",
        not said.isdisjoint(_TIDYINGS),
    )


@lru_cache(maxsize=1 << 12)
def _action_of(word: str) -> str | None:
    """In any tense: "adds", "moved", "dropped", "simplified", "fixing"."""
    forms = [word]
    for ending in ("s", "ed", "ing"):
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            forms += [stem, f"{stem}e", stem[:-1], re.sub("ie?$", "y", stem)]
    return next((_ACTIONS[form] for form in forms if form in _ACTIONS), None)


def _topic_of(words: list[str]) -> str | None:
    """By the last word of the first phrase: "add parser tests" is about tests, "add a test runner" is not."""
    end = next((index for index, word in enumerate(words) if index and (word in _OBJECT_ENDS or word in ",;+")), None)
    phrase = words[:end]
    if not phrase:
        return None
    for word in words:
        if _TOPICS.get(word) in ("docs", "style", "perf"):
            return _TOPICS[word]
    return _TOPICS.get(phrase[-1])
