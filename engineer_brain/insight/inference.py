"""Infers the type of a commit whose author declared none."""

from collections.abc import Sequence

from engineer_brain.insight.prefix import by_word

_VERBS = by_word(
    {
        "feat": "add adds added implement support introduce allow",
        "fix": "fix fixes fixed avoid prevent handle correct",
        "docs": "document",
        "test": "test",
        "refactor": "refactor rename move extract simplify",
        "chore": "bump release upgrade",
        "revert": "revert",
    }
)


def infer(text: str, scope: str | None, paths: Sequence[str] | None) -> str | None:
    return _VERBS.get(text.partition(" ")[0].lower())
