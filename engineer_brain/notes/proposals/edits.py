"""Each kind of change as edits, one for each file: what it does to the text, and which part of that it rests on."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from engineer_brain.core.errors import InputError
from engineer_brain.core.storage.files import split_lines
from engineer_brain.core.text.escaping import markdown
from engineer_brain.core.text.markdown import comparison_key, fenced_lines
from engineer_brain.notes.editing import append_text, set_field, set_fields
from engineer_brain.notes.links import name_key
from engineer_brain.notes.note import Note, parse_note
from engineer_brain.notes.proposals import fact_rows
from engineer_brain.notes.proposals.passages import Passages
from engineer_brain.notes.proposals.record import BRAIN, NOTES, Proposal, fingerprint
from engineer_brain.notes.proposals.targets import Rewrite, Targets
from engineer_brain.notes.request import NoteRequest, new_note_text
from engineer_brain.notes.timeline import accept_fact

_TITLE = re.compile(r"\A\s*#[ \t]+.*\n?")
_CODE_OR_RELATIVE_LINK = re.compile(r"(`+).*?\1|\]\((?P<file>[^\s():<#/][^\s():]*)(?=[\s)])")


@dataclass(frozen=True)
class FileEdit:
    """What a proposal does to one file."""

    file: str
    rewrite: Rewrite
    basis: Callable[[str], object]
    """Returns the part of the text that must still be as it was. The edit changes it, so none applies twice."""
    appends: bool = False
    """Whether it only adds at an end, so that the approval of another proposal does not make it stale."""

    def fingerprint_of(self, text: str | None) -> str:
        """Return the fingerprint of the edit's basis in the file's text, or else "absent" or "retired"."""
        if text is None:
            return "absent"
        if self.file != BRAIN and not _parse(self.file, text).is_live:
            return "retired"
        return fingerprint(self.basis(text))


def edits_for(proposal: Proposal, targets: Targets, today: date) -> list[FileEdit]:
    """Return the proposal's edits in the order of writing: text reaches its new note before the old one is retired."""
    planner = _EditPlanner(proposal, targets, today)
    edits: list[FileEdit] = getattr(planner, proposal.kind)()
    return edits


def before_and_after(proposal: Proposal, targets: Targets) -> tuple[str, str]:
    """Return the part that changes, as it is and as it would be."""
    text = targets.read(proposal.target) or ""
    if proposal.kind in ("fact", "contradiction"):
        rows = fact_rows.current_rows(text, proposal.fact)
        return "; ".join(row.value_with_status for row in rows), proposal.text
    endings = {"retire": "retired", "supersede": "superseded by ", "merge": "merged into "}
    if proposal.kind in endings:
        return _body(text), endings[proposal.kind] + proposal.other
    return proposal.old, proposal.other or text_to_write(proposal, targets)


def text_to_write(proposal: Proposal, targets: Targets) -> str:
    """Return the text that the proposal would write, which the user may reword."""
    if proposal.text or proposal.kind not in ("merge", "draft"):
        return proposal.text
    note = _read_note(targets, proposal.target)
    if proposal.kind == "draft":
        return note.body.strip("\n")
    body = _TITLE.sub("", note.body).strip("\n")
    return _with_links_moved(body, note.path, proposal.other.removeprefix(NOTES))


class _EditPlanner:
    """Builds a proposal's edits. Each public method is named after the kind of proposal that it serves."""

    def __init__(self, proposal: Proposal, targets: Targets, today: date) -> None:
        self._proposal = proposal
        self._targets = targets
        self._today = today

    def fact(self) -> list[FileEdit]:
        proposal = self._proposal
        day = proposal.created.date()

        def rewrite(text: str) -> str:
            if proposal.provisional:
                return fact_rows.add_provisional(text, proposal.fact, proposal.text, day, proposal.source)
            return accept_fact(text, proposal.fact, proposal.text, day=day, source=proposal.source)

        return [self._dated_edit(proposal.target, rewrite, self._fact_basis)]

    def contradiction(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            return fact_rows.contradict(text, proposal.fact, proposal.text, proposal.created.date(), proposal.source)

        return [self._dated_edit(proposal.target, rewrite, self._fact_basis)]

    def add(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            passages = Passages(text, proposal.target)
            if _has_lines(passages.under(proposal.section) or [], proposal.text):
                return text
            after = passages.add(proposal.text, proposal.section)
            fact_rows.require_same_timelines(text, after)
            return after

        def basis(text: str) -> object:
            lines = Passages(text, proposal.target).under(proposal.section)
            if not lines:
                return lines  # a missing section differs from an empty one
            return comparison_key("\n".join(lines))

        return [self._dated_edit(proposal.target, rewrite, basis, appends=True)]

    def replace(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            after = Passages(text, proposal.target).replace(proposal.old, proposal.text)
            if proposal.target != BRAIN:
                fact_rows.require_same_timelines(text, after)
            return after

        def basis(text: str) -> object:
            passages = Passages(text, proposal.target)
            if proposal.old in proposal.text:  # then the old text is still found afterwards
                return passages.around(proposal.old), passages.around(proposal.text)
            return passages.around(proposal.old), False

        return [self._dated_edit(proposal.target, rewrite, basis)]

    def link(self) -> list[FileEdit]:
        proposal = self._proposal

        def is_linked(text: str) -> bool:
            names = _read_note(self._targets, proposal.other).names
            return any(name_key(link.target) in names for link in _parse(proposal.target, text).links)

        def rewrite(text: str) -> str:
            if is_linked(text):
                return text
            link = _link_to(_read_note(self._targets, proposal.other), proposal.target)
            return append_text(text, f"Related: {link}")

        return [_must_stay_live(proposal.other), self._dated_edit(proposal.target, rewrite, is_linked)]

    def supersede(self) -> list[FileEdit]:
        return [_must_stay_live(self._proposal.other), self._set_status("superseded")]

    def retire(self) -> list[FileEdit]:
        return [self._set_status("retired")]

    def expire(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            return set_field(text, "until", date.fromisoformat(proposal.text), proposal.target)

        return [self._dated_edit(proposal.target, rewrite, lambda text: str(_parse("", text).until))]

    def merge(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            source = _read_note(self._targets, proposal.target)
            receiver = _parse(proposal.other, text)
            addition = text_to_write(proposal, self._targets)
            if not _has_lines(receiver.body.split("\n"), addition):
                Passages(text, proposal.other).add(addition, "")  # only for its refusals
                text = append_text(text, f"## From {markdown(source.title)}\n\n{addition}")
            new_aliases = [name for name in (source.title, *source.aliases) if name_key(name) not in receiver.names]
            if new_aliases:
                text = set_field(text, "aliases", [*receiver.aliases, *new_aliases], proposal.other)
            new_tags = [tag for tag in source.tags if tag not in receiver.tags]
            if new_tags:
                text = set_field(text, "tags", [*receiver.tags, *new_tags], proposal.other)
            return fact_rows.contest_disagreements(text)

        return [self._dated_edit(proposal.other, rewrite, _body, appends=True), self._set_status("retired")]

    def new(self) -> list[FileEdit]:
        proposal = self._proposal
        request = NoteRequest(proposal.text, proposal.note_kind, proposal.title, source=proposal.source)
        return [FileEdit(proposal.target, lambda _: new_note_text(request, proposal.created.date()), _body)]

    def draft(self) -> list[FileEdit]:
        proposal = self._proposal

        def rewrite(text: str) -> str:
            if proposal.proposed_text is not None:  # the user reworded it
                front_matter = split_lines(text)[: _parse(proposal.target, text).body_line - 1]
                text = "".join(front_matter) + f"\n{proposal.text}\n"
            status = "retired" if proposal.status == "rejected" else "active"
            return set_fields(text, {"status": status, "drafted_by": None}, proposal.target)

        return [FileEdit(proposal.target, rewrite, basis=lambda text: text)]

    def _fact_basis(self, text: str) -> object:
        return [(row.value, row.status) for row in fact_rows.current_rows(text, self._proposal.fact)]

    def _set_status(self, status: str) -> FileEdit:
        """Return the edit that retires or supersedes the target, in favour of the other note if there is one."""
        proposal = self._proposal
        fields: dict[str, object] = {"status": status}
        if proposal.other:
            fields["superseded_by"] = proposal.other.removeprefix(NOTES)
        fields["updated"] = self._today
        return FileEdit(proposal.target, lambda text: set_fields(text, fields, proposal.target), _body)

    def _dated_edit(
        self, file: str, rewrite: Rewrite, basis: Callable[[str], object], *, appends: bool = False
    ) -> FileEdit:
        """Return an edit that also sets `updated`, in a note that has front matter."""

        def rewrite_and_date(text: str) -> str:
            after = rewrite(text)
            if after != text and file != BRAIN and _parse(file, text).body_line > 1:
                with suppress(InputError):
                    return set_field(after, "updated", self._today)
            return after

        return FileEdit(file, rewrite_and_date, basis, appends)


def _parse(file: str, text: str) -> Note:
    return parse_note(file.removeprefix(NOTES), text)


def _read_note(targets: Targets, file: str) -> Note:
    return _parse(file, targets.read(file) or "")


def _body(text: str) -> str:
    return _parse("", text).body.strip()


def _must_stay_live(file: str) -> FileEdit:
    """Return an edit that changes nothing, but goes stale if the note is deleted, retired or superseded."""
    return FileEdit(file, rewrite=lambda text: text, basis=lambda _: None)


def _has_lines(lines: list[str], text: str) -> bool:
    """Return whether the lines of `text` stand in a row among `lines`, whatever their case, bullets and spacing."""
    return _normalized(text.split("\n")) in _normalized(lines)


def _normalized(lines: list[str]) -> str:
    normalized = ""
    for line in lines:
        if words := re.sub(r"^\s*[-*+]\s", "", line).casefold().split():
            normalized += f"\n{' '.join(words)}\n"
    return normalized


def _link_to(note: Note, from_file: str) -> str:
    """Return a wiki link to `note`, or a Markdown link if its path or title would break one."""
    if re.search(r"[\[\]|#`\\]", note.path + note.title):
        relative = posixpath.relpath(f"/{NOTES}{note.path}", posixpath.dirname(f"/{from_file}"))
        return f"[{re.sub(r'[][`]', '', note.title)}]({quote(relative)})"
    return f"[[{posixpath.splitext(note.path)[0]}|{note.title}]]"


def _with_links_moved(body: str, old_path: str, new_path: str) -> str:
    """Return a body that moves to another note, with its relative links leading where they did."""
    old_folder = posixpath.dirname(old_path)
    new_folder = posixpath.dirname(new_path)
    if old_folder == new_folder:
        return body
    root = "/_" * 32  # deep enough for links that leave the notes folder

    def move_link(match: re.Match[str]) -> str:
        if not match["file"]:
            return match[0]
        return "](" + posixpath.relpath(f"{root}/{quote(old_folder)}/{match['file']}", f"{root}/{quote(new_folder)}")

    code = fenced_lines(body)
    lines = split_lines(body)
    for index, line in enumerate(lines):
        if index not in code:
            lines[index] = _CODE_OR_RELATIVE_LINK.sub(move_link, line)
    return "".join(lines)
