"""Checks what was asked for, and turns its names into files."""

from dataclasses import dataclass, replace

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.text.escaping import one_line, replace_surrogates, with_lf
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import listing, unknown_choice_error
from engineer_brain.notes.naming import FOLDERS
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.proposals.record import BRAIN, ProposedChange
from engineer_brain.notes.proposals.targets import Targets, leads_outside

LONGEST_TEXT = 100_000
LONGEST_LINE = 2_000


@dataclass(frozen=True)
class _Arguments:
    """The fields of a `ProposedChange` that one kind takes, besides its target."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def allows(self, name: str) -> bool:
        return name in self.required or name in self.optional


_ARGUMENTS_BY_KIND = {
    "fact": _Arguments(("fact", "text"), ("provisional",)),
    "contradiction": _Arguments(("fact", "text")),
    "add": _Arguments(("text",), ("section",)),
    "replace": _Arguments(("old",), ("text",)),
    "link": _Arguments(("other",)),
    "supersede": _Arguments(("other",)),
    "merge": _Arguments(("other",), ("text",)),
    "new": _Arguments(("text",), ("note_kind",)),
    "expire": _Arguments(("text",)),
    "retire": _Arguments(()),
}
_DESCRIPTIONS = {
    "fact": "`fact`, the name of the fact",
    "text": "`text`, the new value or words",
    "old": "`old`, the exact text to replace",
    "other": "`other`, the second note",
}
_ALL_ARGUMENTS = ("text", "fact", "old", "section", "other", "note_kind", "provisional")


def validate_change(asked: ProposedChange, targets: Targets) -> ProposedChange:
    """Return the change, tidied and with files for its names. Raises if it could never be approved."""
    if asked.kind not in _ARGUMENTS_BY_KIND:
        raise unknown_choice_error("kind of proposal", asked.kind, _ARGUMENTS_BY_KIND)
    change = replace(
        asked,
        target=clean_line(asked.target, "The target"),
        text=clean_text(asked.text, asked.kind),
        old=clean_text(asked.old, "replace"),
        fact=clean_line(asked.fact, "The fact's name"),
        section=clean_line(asked.section, "The section").lstrip("# "),
        other=clean_line(asked.other, "The other note"),
        note_kind=clean_line(asked.note_kind, "The note's kind").casefold(),
    )
    _check_arguments(change)
    if change.kind == "new":
        return _resolve_new_note(change, targets)
    change = replace(change, target=targets.resolve(asked.target))
    if change.other:
        change = replace(change, other=targets.resolve(asked.other))
    if BRAIN in (change.target, change.other):
        _check_brain(change, targets)
    if change.target == change.other:
        raise InputError(f"`target` and `other` are both {change.target}.", "Give two different notes.")
    return change


def require_live(change: ProposedChange, targets: Targets) -> None:
    """Raise if a note that the change names is retired or superseded."""
    for file in (change.target, change.other):
        if not file or file == BRAIN:
            continue
        note = parse_note(file, targets.read(file) or "")
        if note.is_live:
            continue
        fix = "Propose a new note instead."
        if note.superseded_by:
            fix = f"Propose it for {note.superseded_by}, which took its place."
        raise InputError(f"{file} is {note.status}.", fix)


def clean_text(text: str, kind: str) -> str:
    """Return the text of a change of this kind, checked and tidied. A fact's value is one line."""
    if kind in ("fact", "contradiction"):
        return clean_line(text, "The value")
    _check_text(text, "The text", LONGEST_TEXT)
    text = replace_surrogates(with_lf(text)).replace("\0", "\ufffd")
    if kind == "replace":
        return text.strip("\n")
    return text.lstrip("\n").rstrip()


def clean_line(text: str, what: str) -> str:
    """Return `text` on one line. Raises, calling it `what`, if it is too long or holds a secret."""
    _check_text(text, what, LONGEST_LINE)
    refuse_secrets(one_line(text), what)
    return one_line(text)


def _check_text(text: str, what: str, longest: int) -> None:
    if len(text) > longest:
        raise InputError(f"{what} has {len(text):,} characters, and the limit is {longest:,}.", "Shorten it.")
    refuse_secrets(text, what)


def _check_arguments(change: ProposedChange) -> None:
    arguments = _ARGUMENTS_BY_KIND[change.kind]
    if not change.target:
        raise InputError("The proposal has no target.", "Give a note or BRAIN.md, or the title of a new note.")
    missing = [_DESCRIPTIONS[name] for name in arguments.required if not getattr(change, name).strip()]
    if missing:
        raise InputError(f"The kind `{change.kind}` needs {'; and '.join(missing)}.", "Give it, and try again.")
    for name in _ALL_ARGUMENTS:
        if getattr(change, name) and not arguments.allows(name):
            kinds = [f"`{kind}`" for kind, others in _ARGUMENTS_BY_KIND.items() if others.allows(name)]
            fix = f"Leave it out. It belongs to {listing(kinds, len(kinds))}."
            raise InputError(f"The kind `{change.kind}` takes no `{name}`.", fix)
    if change.fact:
        refuse_secrets(f"{change.fact}: {change.text}", "The fact")


def _check_brain(change: ProposedChange, targets: Targets) -> None:
    if change.kind not in ("add", "replace"):
        fix = "For BRAIN.md, propose `add` with a `section`, or `replace` with the `old` text."
        raise InputError(f"The kind `{change.kind}` is for notes.", fix)
    if change.kind == "add" and not change.section:
        raise InputError("An addition to BRAIN.md needs `section`.", "Give the heading it goes under, such as Goals.")
    if targets.read(BRAIN) is None:
        raise InputError("There is no BRAIN.md yet.", "Run `engineer-brain update` to write it.")


def _resolve_new_note(change: ProposedChange, targets: Targets) -> ProposedChange:
    """Return a `new` change with a file as its target. What was typed is a title, which never chooses the folder."""
    title = change.target
    kind = change.note_kind or "learning"
    if leads_outside(title) or title.casefold() == BRAIN.casefold():
        raise RefusedError(f"'{title}' is a file.", "For the kind `new`, give the title of the note as `target`.")
    if kind not in FOLDERS:
        raise unknown_choice_error("kind of note", kind, FOLDERS)
    return replace(change, target=targets.for_new_note(kind, title), title=title, note_kind=kind)
