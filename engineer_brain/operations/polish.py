"""`--polish`: has the user's model reword a report's lines, and keeps each wording that passes the check."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engineer_brain.brain.annotations import own_titles
from engineer_brain.connections import model
from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import listing, plural, sentence
from engineer_brain.core.warnings import warn
from engineer_brain.insight.grounding import plain_text
from engineer_brain.operations.own_model import Preview, find_model
from engineer_brain.operations.post import Post
from engineer_brain.operations.run import Run
from engineer_brain.operations.without_private import PrivateRepos
from engineer_brain.reports.rewording import Line, Report, reworded

MAX_LINES = 48
_LINES_PER_REQUEST = 8  # they fit the smallest context that a local server has by default
_ANSWER_SECONDS = 60.0
_INSTRUCTIONS = """You edit an engineer's status report. For each of the `items`, give its `id`, and rewrite its
`text` as one short, natural `sentence` that the engineer would write to their team, in the same language.
Follow `status`. For "Fix: stop duplicate emails", write:
- done: "Fixed the duplicate emails"
- in progress: "Working on stopping duplicate emails"
- planned: "Will work on stopping duplicate emails"
- blocked: say what holds it up
Keep the item's key words. Copy numbers, names and anything in brackets exactly, and in their order. Add no fact,
benefit, praise, link or formatting."""
_REASONS = {
    "markup": "added markup or a mention",
    "figure": "changed a figure",
    "name": "added a name or an address",
    "dropped": "left something out",
    "added": "said more than the facts",
    "status": "changed what was done",
    "missing": "got no wording",
}


class _Wording(model.Reply):
    id: int
    sentence: str


class _Reply(model.Reply):
    items: list[_Wording]


@dataclass(frozen=True)
class PolishPreview:
    """What `--polish --dry-run --json` prints."""

    preview: Preview
    warnings: list[Notice]
    post: Post | None = None
    """What `--post` would send if the model changed nothing."""


def polish(run: Run, report: Report) -> Report:
    """Return the report in the model's words. Whatever goes wrong becomes a warning, and leaves lines as they were."""
    lines = _lines_to_send(run, report)
    wordings: dict[Line, str] = {}
    try:
        connection = find_model(run)
        for batch in _batches(lines):
            run.progress("Asking the model", len(wordings) / len(lines))
            wordings |= _ask(connection, batch)
    except BrainError as error:
        outcome = "The rest of the report is not polished." if wordings else "The report is not polished."
        warn(Notice("model", f"{error.message} {outcome}", error.fix))
    accepted = _checked(wordings)
    return reworded(report, lambda line, _: accepted.get(line, line.text))


def preview(run: Run, report: Report) -> Preview:
    """Return what `polish` would send."""
    connection = None
    try:
        connection = find_model(run)
    except InputError as error:
        warn(Notice.of("model", error))
    return Preview.of(connection, map(_prompt, _batches(_lines_to_send(run, report))))


def _lines_to_send(run: Run, report: Report) -> list[Line]:
    """Return the report's first distinct lines, but for the user's own titles, private repositories and secrets."""
    private = PrivateRepos(run)
    titles = [title.casefold() for title in own_titles(run.workspace)]
    lines: dict[Line, None] = {}

    def collect(line: Line, repos: Sequence[str]) -> str:
        is_private = any(map(private.includes, repos)) or private.are_named_in(line.text)
        is_own_title = any(line.text.casefold().endswith(title) for title in titles)
        if not is_private and not is_own_title and mask_secrets(line.text) == line.text:
            lines[line] = None
        return line.text

    reworded(report, collect)
    if len(lines) > MAX_LINES:
        message = f"Only the first {MAX_LINES} of the report's {len(lines)} lines go to the model."
        warn(Notice.harmless("model", message, "the others keep their plain wording."))
    return list(lines)[:MAX_LINES]


def _batches(lines: list[Line]) -> list[list[Line]]:
    return [lines[start : start + _LINES_PER_REQUEST] for start in range(0, len(lines), _LINES_PER_REQUEST)]


def _prompt(lines: list[Line]) -> model.Prompt[_Reply]:
    items = [{"id": number, "status": line.status, "text": line.text} for number, line in enumerate(lines, 1)]
    return model.Prompt(_INSTRUCTIONS, {"items": items}, _Reply)


def _ask(connection: Connection, lines: list[Line]) -> dict[Line, str]:
    """Return the model's wording for each line, or "" where it gave none."""
    reply = model.complete(connection, _prompt(lines), Deadline.after(_ANSWER_SECONDS)).reply
    by_id = {item.id: item.sentence for item in reply.items}
    wordings = {}
    for number, line in enumerate(lines, 1):
        wordings[line] = plain_text(by_id.get(number, ""), line.text).removesuffix(".")
    return wordings


def _checked(wordings: dict[Line, str]) -> dict[Line, str]:
    """Return the wordings that pass the check, and warn of how many do not."""
    accepted = {}
    faults = Counter[str]()
    for line, wording in wordings.items():
        fault = line.fault_in(wording) if wording else "missing"
        if fault:
            faults[fault] += 1
        else:
            accepted[line] = sentence(wording)
    if accepted and all(wording == line.text for line, wording in accepted.items()):
        warn(Notice("model", "The model only repeated the lines that it was given.", "Try a larger model."))
    if faults:
        reasons = listing((f"{count} {_REASONS[fault]}" for fault, count in faults.most_common()), len(_REASONS))
        message = f"Kept the plain wording for {faults.total()} of {plural(len(wordings), 'line')}: {reasons}."
        warn(Notice("model", message, "Use the report as it is, or try a larger model."))
    return accepted
