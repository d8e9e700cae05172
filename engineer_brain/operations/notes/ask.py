"""`ask`: has the user's model answer a question from what `recall` finds, and checks the answer against that."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from engineer_brain.connections import model
from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import plural
from engineer_brain.insight.grounding import invention_in, is_supported, plain_text
from engineer_brain.notes.privacy import private_notes
from engineer_brain.notes.recall.documents import PROFILE
from engineer_brain.notes.recall.results import RecallResult
from engineer_brain.operations.notes import recall
from engineer_brain.operations.own_model import Preview, find_model
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run
from engineer_brain.operations.without_private import PrivateRepos

LONGEST_QUESTION = 1000
_PASSAGES = 8
_PASSAGE_WIDTH = 800  # characters. A snippet shows why a note was found, and seldom holds the whole answer.
_MOST_STATEMENTS = 8
_MOST_GAPS = 3
_LONGEST_SENTENCE = 600
_INSTRUCTIONS = """Answer an engineer's question from the passages of their notes and commits, and from nothing else.
Give a few short `statements` in plain text, each with the ids of the `passages` that say it. Copy numbers and names
exactly. Where a passage has `caveats`, prefer one that has none. Under `unknown`, list each part of the question that
the passages do not answer. If they answer none of it, give no statements."""
_STATUS_CAVEATS = {"in_flight": "not merged", "draft": "a draft"}
_NOTHING_FOUND = "Nothing that was searched matches the question."
_NOT_ANSWERED = "The model found no answer in the passages."


class _Claim(model.Reply):
    text: str
    passages: list[int]


class _Reply(model.Reply):
    # A small model repeats itself until the schema stops it. A longer list from another server is cut, not refused.
    statements: list[_Claim] = Field(json_schema_extra={"maxItems": _MOST_STATEMENTS})
    unknown: list[str] = Field(json_schema_extra={"maxItems": _MOST_GAPS})


@dataclass(frozen=True)
class Statement:
    """One sentence of an answer."""

    text: str
    citations: list[int]
    """Places in the answer's `sources`, from 1."""
    caveats: list[str]
    """Why those may not hold, such as "expired". They are ours, whatever the model said."""

    def as_text(self) -> str:
        marks = "".join(f"[{number}]" for number in self.citations)
        doubts = f" (source: {'; '.join(self.caveats)})" if self.caveats else ""
        return f"{self.text} {marks}{doubts}"


@dataclass(frozen=True)
class Answer:
    status: Literal["answered", "unknown", "no_model", "model_failed", "dry_run"]
    sources: list[RecallResult]
    """The passages that are cited or, without an answer, all that were found."""
    warnings: list[Notice]
    search: Literal["keyword", "hybrid"] = field(metadata={"exclude": True})
    answer: str = ""
    """The statements with their citations and caveats, a line each."""
    statements: list[Statement] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What the brain does not know."""
    model: str | None = None
    input_tokens: int | None = field(default=None, metadata={"exclude": True})
    output_tokens: int | None = field(default=None, metadata={"exclude": True})
    """What the model says that it used, for the `cost` of gbrain's `synthesize`."""
    preview: Preview | None = None


def ask(
    run: Run,
    question: Annotated[str, Argument("QUESTION", free_text=True, help="What you want to know.")],
    since: Annotated[str | None, Option("--since", metavar="DATE", help="Only what is of this day or later.")] = None,
    until: Annotated[str | None, Option("--until", metavar="DATE", help="Only what is of this day or earlier.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what the model would get, and send nothing.")] = False,
) -> Answer:
    """Return the model's answer. If there is no model, or it fails, `status` says so and `sources` has the passages."""
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"The question is over {LONGEST_QUESTION:,} characters long.", "Ask a shorter one.")
    found = recall.recall(run, question, _PASSAGES, since=since, until=until, width=_PASSAGE_WIDTH)
    plain = Answer("no_model", found.results, found.warnings, found.mode)
    if not found.results:
        plain = replace(plain, gaps=[_NOTHING_FOUND])
    connection = None
    try:
        connection = find_model(run)
    except InputError as error:
        plain = _with_warning(plain, Notice.of("model", error))
    if not connection and not dry_run:
        return plain

    with private_notes(shown=False):  # a search of its own, since a result may quote other notes
        found = recall.recall(run, question, _PASSAGES, since=since, until=until, width=_PASSAGE_WIDTH)
    passages = _without_private(found.results, PrivateRepos(run))
    if withheld := len(found.results) - len(passages):
        message = f"The model is not shown {plural(withheld, 'passage')} that may tell of a private repository."
        plain = _with_warning(plain, Notice.harmless("model", message, "`recall` shows every passage."))
    prompts = [_prompt(run, question, passages)] if passages else []
    if dry_run or not connection:
        return replace(plain, status="dry_run", preview=Preview.of(connection, prompts))
    plain = replace(plain, status="unknown", model=connection.options["model"])
    if not prompts:
        return plain
    return _answer(connection, prompts[0], question, passages, plain)


def as_text(run: Run, answer: Answer) -> str:
    """Return the answer, then its sources as `recall` shows them, with all their caveats."""
    if answer.preview:
        return answer.preview.as_text()
    parts = [answer.answer, "\n".join(f"Not known: {gap}" for gap in answer.gaps)]
    if answer.sources:
        parts.append(recall.as_text(run, recall.RecallResults(answer.search, answer.sources, {}, 0, [])))
    return "\n\n".join(part for part in parts if part)


def _answer(
    connection: Connection, prompt: model.Prompt[_Reply], question: str, passages: list[RecallResult], plain: Answer
) -> Answer:
    """Ask the model, and return `plain` with what holds of its reply."""
    try:
        completion = model.complete(connection, prompt, Deadline.after(model.ANSWER_SECONDS))
    except BrainError as error:
        return _with_warning(replace(plain, status="model_failed"), Notice.of("model", error))
    plain = replace(plain, input_tokens=completion.input_tokens, output_tokens=completion.output_tokens)
    shown = "\n".join(map(_words_of, passages))
    claims = []
    for claim in completion.reply.statements[:_MOST_STATEMENTS]:
        claims.append(_Claim(text=plain_text(claim.text, shown), passages=claim.passages))
    sound = [claim for claim in claims if _holds(claim, passages)]
    if len(sound) < len(claims):
        message = f"Left out {len(claims) - len(sound)} of the model's {plural(len(claims), 'statement')}, "
        message += "for citing no passage that says so."
        plain = _with_warning(plain, Notice("model", message, "Read the passages, or try a larger model."))
    if claims and not sound:
        return replace(plain, status="model_failed")
    gaps = _gaps(completion.reply.unknown, question, passages)
    if not sound:
        return replace(plain, gaps=gaps or [_NOT_ANSWERED])
    statements, sources = _cited(sound, passages)
    text = "\n".join(statement.as_text() for statement in statements)
    return replace(plain, status="answered", answer=text, statements=statements, sources=sources, gaps=gaps)


def _without_private(results: list[RecallResult], private: PrivateRepos) -> list[RecallResult]:
    """Return the results that a model may see. BRAIN.md draws on private repositories without always naming them."""
    if not private:
        return results
    kept = []
    for result in results:
        is_their_commit = result.origin == "commits" and private.includes(result.path.rpartition("@")[0])
        if not is_their_commit and result.kind != PROFILE and not private.are_named_in(_words_of(result)):
            kept.append(result)
    return kept


def _prompt(run: Run, question: str, passages: list[RecallResult]) -> model.Prompt[_Reply]:
    shown = []
    for number, passage in enumerate(passages, 1):
        shown.append({"id": number, "text": _words_of(passage), "caveats": _caveats_of(passage)})
    data = {"today": run.as_of.date().isoformat(), "passages": shown, "question": mask_secrets(question)}
    return model.Prompt(_INSTRUCTIONS, data, _Reply)


def _words_of(passage: RecallResult) -> str:
    """Return all that the model is told of a passage, which is also what its statements are checked against."""
    place = f" in {passage.path.rpartition('@')[0]}" if passage.origin == "commits" else ""
    day = f", {passage.date}" if passage.date else ""
    lines = [f"{passage.title} ({passage.kind}{place}{day})"]
    if passage.snippet != passage.title:
        lines.append(passage.snippet)
    lines += [f"{fact.name}: {fact.value} ({fact.status})" for fact in passage.facts]
    return mask_secrets("\n".join(lines))


def _caveats_of(passage: RecallResult) -> list[str]:
    caveats = []
    if passage.status not in ("active", "landed"):
        caveats.append(_STATUS_CAVEATS.get(passage.status, passage.status))
    if passage.reversed_by:
        caveats.append("perhaps reversed since")
    if passage.pending:
        caveats.append("a change is pending")
    caveats += [f"has a {fact.status} fact" for fact in passage.facts if fact.status != "accepted"]
    return list(dict.fromkeys(caveats))


def _holds(claim: _Claim, passages: list[RecallResult]) -> bool:
    """Return whether each passage that a claim cites exists, and together they hold its figures, names and words."""
    if len(claim.text) > _LONGEST_SENTENCE or not all(1 <= number <= len(passages) for number in claim.passages):
        return False
    return is_supported(claim.text, "\n".join(_words_of(passages[number - 1]) for number in claim.passages))


def _cited(claims: list[_Claim], passages: list[RecallResult]) -> tuple[list[Statement], list[RecallResult]]:
    """Return the claims as statements, and the passages that they cite, numbered in the order of first citation."""
    sources: list[RecallResult] = []
    statements = []
    for claim in claims:
        citations = set()
        caveats = []
        for number in claim.passages:
            passage = passages[number - 1]
            if passage not in sources:
                sources.append(passage)
            citations.add(sources.index(passage) + 1)
            caveats += _caveats_of(passage)
        statement = Statement(one_line(claim.text), sorted(citations), list(dict.fromkeys(caveats)))
        if statement not in statements:
            statements.append(statement)
    return statements, sources


def _gaps(unknown: list[str], question: str, passages: list[RecallResult]) -> list[str]:
    """Return what the model says is not known. It may name only what the question or a passage does."""
    known = one_line(" ".join(" ".join([_words_of(passage), *_caveats_of(passage)]) for passage in passages))
    gaps = []
    for gap in dict.fromkeys(map(one_line, unknown)):
        words = gap.casefold().removesuffix(".")
        is_copied = words in known.casefold() and words not in question.casefold()  # as a small model does
        if 0 < len(gap) <= _LONGEST_SENTENCE and not is_copied and not invention_in(gap, f"{question} {known}"):
            gaps.append(gap)
    return gaps[:_MOST_GAPS]


def _with_warning(answer: Answer, notice: Notice) -> Answer:
    return replace(answer, warnings=[*answer.warnings, notice])
