"""`propose`: ask for a change to a note or to BRAIN.md. Nothing changes until the user approves it."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.notes.note import NoteKind
from engineer_brain.notes.proposals.apply import ProposalApplier
from engineer_brain.notes.proposals.record import ChangeKind, Proposal, ProposedChange
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.notes.proposals.request import clean_line, require_live, validate_change
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run

LARGEST_PIPED_TEXT = 10**6  # bytes

_KINDS_HELP = (
    "fact: set `fact` to the value `text`. contradiction: `text` conflicts with the value of `fact`, and you cannot "
    "tell which is right. add: append `text`. replace: put `text` in place of `old`. link, supersede, merge: `target` "
    "links to, is superseded by, or merges into `other`. new: start a note that says `text`. retire: withdraw the note."
)


@dataclass(frozen=True)
class ProposeResult:
    action: Literal["proposed", "duplicate", "corrected"]
    """`corrected`: an assistant changed its own draft, so nothing was stored for review."""
    proposal: Proposal
    """The new proposal or, for a duplicate, the earlier one, which may have been decided."""
    dry_run: bool
    warnings: list[Notice]


def propose_change(
    run: Run,
    kind: Annotated[ChangeKind, Argument("KIND", help="The sort of change.", tool_help=_KINDS_HELP)],
    target: Annotated[
        str,
        Argument(
            "TARGET",
            help="A note or BRAIN.md; for new, the title.",
            tool_help="A note's path or title, or BRAIN.md (add and replace only). For new: the title.",
        ),
    ],
    *,
    why: Annotated[
        str,
        Option(
            "--why",
            "--reason",
            metavar="TEXT",
            help="What makes the change right.",
            tool_help="One sentence that lets the user decide.",
        ),
    ],
    text: Annotated[
        str,
        Option(
            "--text",
            metavar="TEXT",
            stdin_bytes=LARGEST_PIPED_TEXT,
            help="The value or the words; - reads them from stdin.",
            tool_help="The new value, or Markdown.",
            tool_rules={"coerce_numbers_to_str": True},
        ),
    ] = "",
    fact: Annotated[
        str,
        Option(
            "--fact",
            metavar="NAME",
            help="For fact and contradiction: which fact.",
            tool_help="The fact's name, such as owner.",
        ),
    ] = "",
    old: Annotated[
        str,
        Option(
            "--old",
            metavar="TEXT",
            help="For replace: the exact text that goes.",
            tool_help="The exact text to replace. It must occur once.",
        ),
    ] = "",
    section: Annotated[
        str,
        Option(
            "--section",
            metavar="HEADING",
            help="For add: the heading that it goes under.",
            tool_help="For add: the heading, such as Goals. BRAIN.md needs one.",
        ),
    ] = "",
    other: Annotated[
        str,
        Option(
            "--other",
            metavar="NOTE",
            help="The note that TARGET links to, is superseded by or merges into.",
            tool_help="The second note's path or title.",
        ),
    ] = "",
    provisional: Annotated[bool, Option("--provisional", help="For fact: the value is not yet sure.")] = False,
    note_kind: Annotated[
        NoteKind, Option("--note-kind", metavar="KIND", help="For new: what the note is.")
    ] = "learning",
    source: Annotated[
        str | None,
        Option(
            "--source",
            metavar="WHERE",
            help="A link, commit, file or conversation.",
            tool_help="The evidence: a link, commit, file or conversation.",
        ),
    ] = None,
    dry_run: DryRun = False,
    by_assistant: bool = False,
) -> ProposeResult:
    """Propose the change that the verb's arguments describe. An assistant's own draft is changed at once."""
    change = ProposedChange(
        kind=kind,
        target=target,
        text=text,
        fact=fact,
        old=old,
        section=section,
        other=other,
        note_kind=note_kind if kind == "new" else "",
        provisional=provisional,
    )
    return propose(run, change, why=why, source=source, dry_run=dry_run, corrects_drafts=by_assistant)


def propose(
    run: Run,
    change: ProposedChange,
    *,
    why: str,
    source: str | None = None,
    dry_run: bool = False,
    corrects_drafts: bool = False,
) -> ProposeResult:
    """Store a proposal, unless it repeats one. `change.target` and `change.other` may be any name of a note.

    Takes the workspace's lock.
    """
    why = clean_line(why, "The reason")
    source = clean_line(source or "", "The source") or None
    if not why:
        raise InputError("The proposal gives no reason.", "Say in `why` what makes the change right.")
    applier = ProposalApplier(run.workspace, run.as_of)
    change = validate_change(change, applier.targets)
    warnings: list[Notice] = []
    with run.workspace.lock(dry_run=dry_run):
        proposal = Proposal(**asdict(change), id="", why=why, source=source, created=run.as_of)
        proposal = applier.with_fingerprints(proposal)
        same_requests = applier.store.same_requests(proposal, warnings)
        for earlier in same_requests:
            if earlier.answers(proposal):
                return ProposeResult("duplicate", earlier, dry_run, warnings)
        try:
            proposal = _with_checked_preview(proposal, applier)
        except InputError:
            for earlier in same_requests:
                if earlier.status == "approved":  # that is why there is nothing left to change
                    return ProposeResult("duplicate", earlier, dry_run, warnings)
            raise
        proposal = with_summary(run, replace(proposal, id=applier.store.free_id(proposal)))
        if corrects_drafts and applier.changes_only_drafts(proposal):
            if not dry_run:
                applier.correct_drafts(proposal)
            return ProposeResult("corrected", replace(proposal, status="approved"), dry_run, warnings)
        if not dry_run:
            applier.store.save(proposal)
            applier.store.close_outdated_by(proposal)
            list_waiting(run.workspace)
    return ProposeResult("proposed", proposal, dry_run, warnings)


def with_summary(run: Run, proposal: Proposal) -> Proposal:
    return replace(proposal, summary=run.templates.phrase("review/words.j2", "summary", proposal))


def _with_checked_preview(proposal: Proposal, applier: ProposalApplier) -> Proposal:
    """Return the proposal with its preview. Raises if it could not be applied, or would change nothing."""
    if proposal.kind == "new" and applier.targets.read(proposal.target) is not None:
        raise InputError(f"{proposal.target} already has that name.", "Propose `add` for it, or choose another title.")
    require_live(proposal, applier.targets)
    previewed = applier.with_preview(proposal)
    if not previewed.diff:
        raise InputError(f"{proposal.target} already says that.", "There is nothing to propose.")
    return previewed
