"""`ingest --model`: has the user's model read a transcript. Its findings are checked as an assistant's are."""

from dataclasses import replace

from pydantic import Field

from engineer_brain.connections import model
from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.meetings.findings import FINDINGS_HELP, MOST_FINDINGS, Basis, Finding, FindingKind
from engineer_brain.notes.meetings.formats import read_transcript
from engineer_brain.notes.meetings.people import KnownNames
from engineer_brain.notes.meetings.source import Source
from engineer_brain.notes.meetings.transcript import Transcript
from engineer_brain.notion.privacy import Privacy
from engineer_brain.operations.notes.findings import record_findings
from engineer_brain.operations.notes.ingest import IngestResult
from engineer_brain.operations.notes.transcript import find_meeting, pages_of
from engineer_brain.operations.own_model import Preview
from engineer_brain.operations.run import Run
from engineer_brain.operations.without_private import PrivateRepos

_MOST_NOTES = 8
_LONGEST_NOTE = 1000
_MOST_OF_A_PAGE = 12
_INSTRUCTIONS = f"""`transcript` is part of a meeting, and `notes` are what an engineer already knows. List as
`findings` what was decided, left open or assigned, who is new, and what changes a note. Give only what will matter in
a month: no findings is a good answer. Leave a field empty where it does not apply. {FINDINGS_HELP}"""


class _Found(model.Reply):
    """A `Finding` without defaults. The quotation comes first, so that the rest is written from it."""

    quote: str
    kind: FindingKind
    text: str
    basis: Basis
    who: str
    note: str
    fact: str
    old: str


class _Reply(model.Reply):
    findings: list[_Found] = Field(json_schema_extra={"maxItems": _MOST_OF_A_PAGE})


def with_private_warning(result: IngestResult) -> IngestResult:
    """Return the result with a warning that the meeting is private, and was not sent to the model."""
    notice = Notice("model", "The meeting is private, so it was not sent.", "To send it, take that mark off its note.")
    return replace(result, warnings=[*result.warnings, notice])


def preview(run: Run, connection: Connection, source: Source, result: IngestResult) -> IngestResult:
    """Return the result with all that would be sent."""
    return replace(result, preview=Preview.of(connection, _prompts(run, read_transcript(source.text))))


def with_models_findings(run: Run, connection: Connection, result: IngestResult) -> IngestResult:
    """Ask the model about each page, and record what it finds. If it fails, the earlier pages' findings are kept."""
    meeting, transcript = find_meeting(run.workspace, result.path)
    prompts = _prompts(run, transcript)
    findings: list[Finding] = []
    warnings = []
    for number, prompt in enumerate(prompts, 1):
        run.progress("Asking the model", (number - 1) / len(prompts))
        try:
            reply = model.complete(connection, prompt, Deadline.after(model.ANSWER_SECONDS)).reply
        except BrainError as error:
            message = f"The meeting is kept, but the model stopped at page {number} of {len(prompts)}. {error.message}"
            warnings.append(Notice("model", message, error.fix))
            break
        findings += [Finding(**found.model_dump()) for found in reply.findings[:_MOST_OF_A_PAGE]]
    if len(findings) > MOST_FINDINGS:
        message = f"Only the first {MOST_FINDINGS} of the model's {len(findings):,} findings were recorded."
        warnings.append(Notice("model", message, "Split the transcript."))
    recorded = record_findings(run, meeting, transcript, findings[:MOST_FINDINGS])
    return replace(
        result,
        findings=[*result.findings, *recorded.findings],
        plans=[*result.plans, *recorded.plans],
        warnings=[*result.warnings, *warnings, *recorded.warnings],
    )


def _prompts(run: Run, transcript: Transcript) -> list[model.Prompt[_Reply]]:
    """Return a prompt for each page, with the start of the notes that it names. Private notes are left out."""
    notebook = Notebook.read(run.workspace)
    known = KnownNames(notebook.notes)
    privacy = Privacy(notebook.notes, PrivateRepos(run).are_named_in)
    prompts = []
    for page in pages_of(transcript):
        named = [note for note in known.named_in(page) if not privacy.of_note(note)]
        notes = {note.path: shorten(mask_secrets(note.body.strip()), _LONGEST_NOTE) for note in named[:_MOST_NOTES]}
        prompts.append(model.Prompt(_INSTRUCTIONS, {"notes": notes, "transcript": page}, _Reply))
    return prompts
