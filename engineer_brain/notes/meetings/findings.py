"""What minutes state, or an assistant or a model found in a meeting, and the drafts that are made of it."""

from dataclasses import dataclass
from typing import Literal

from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.meetings.note import as_markdown, link_to, note_text
from engineer_brain.notes.meetings.transcript import Passage
from engineer_brain.notes.note import Note

FindingKind = Literal["decision", "question", "person", "action", "fact", "contradiction", "add", "replace"]
Basis = Literal["stated", "inferred", "ambiguous"]

MOST_FINDINGS = 200
"""In one call, and from one set of minutes."""
LONGEST_FINDING = 1000
FINDINGS_HELP = (
    "Each has `kind`, `text` (one sentence that stands alone) and `quote` (the sentence of the source, word for word). "
    "`basis` is stated, inferred or ambiguous. decision: `note` may name the one that it replaces. question: left "
    "open. person: `who`. action: `who` owns it. Changes to a `note`: add; replace its `old` words; fact or "
    "contradiction, with `text` as the value of `fact`."
)


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    text: str = ""
    quote: str = ""
    basis: Basis = "stated"
    who: str = ""
    note: str = ""
    fact: str = ""
    old: str = ""

    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012 - pydantic reads it


@dataclass(frozen=True)
class Evidence:
    """What a finding rests on, once its quotation has been checked."""

    meeting: Note
    basis: Basis
    cited: Passage | None

    @property
    def source(self) -> str:
        """The meeting's title and date."""
        if not self.meeting.created or str(self.meeting.created) in self.meeting.title:
            return self.meeting.title
        return f"{self.meeting.title}, {self.meeting.created}"

    @property
    def why(self) -> str:
        """The reason for a proposal."""
        mark = "" if self.basis == "stated" else f"Marked {self.basis}. "
        if not self.cited:
            return f"{mark}No sentence of the meeting is cited."
        credit = f" ({self.cited.credit})" if self.cited.credit else ""
        return f'{mark}"{self.cited.text}"{credit}'


def draft_text(finding: Finding, title: str, evidence: Evidence, about: list[Note], drafted_by: str) -> str:
    """Return the file of a draft, which is dated as its meeting is. `about` are the known notes that it names."""
    fields = {
        "title": title,
        "kind": finding.kind,
        "status": "draft",
        "drafted_by": drafted_by,
        "basis": evidence.basis,
        "source": shorten(evidence.source, 200),
        "created": evidence.meeting.created,
        "private": evidence.meeting.private,
    }
    blocks = [as_markdown(finding.text)]
    credits = [link_to(evidence.meeting)]
    if cited := evidence.cited:
        if cited.text != finding.text:
            blocks.append(f"> {as_markdown(cited.text)}")
        if cited.credit:
            credits.insert(0, as_markdown(cited.credit))
    if evidence.basis != "stated":
        credits.append(f"marked {evidence.basis}")
    blocks.append(f"— {', '.join(credits)}")
    if about:
        blocks.append(f"About {', '.join(map(link_to, about))}.")
    return note_text(fields, blocks)
