"""`synthesize`: our `ask`, in the protocol's shape."""

from pydantic import BaseModel, Field

from engineer_brain.core.errors import InputError
from engineer_brain.core.warnings import warn
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.verbs.protocol import VerbError
from engineer_brain.mcp.verbs.recall import slug_of_result
from engineer_brain.mcp.verbs.text import as_text, marked
from engineer_brain.operations.notes.ask import ask
from engineer_brain.operations.own_model import find_model
from engineer_brain.operations.run import Run


class SynthesizeArguments(BaseModel):
    question: str = Field(pattern=r"\S")
    since: str | None = Field(None, description="Only what is of this day or later.")
    until: str | None = Field(None, description="Only what is of this day or earlier.")


def synthesize(run: Run, given: SynthesizeArguments) -> Document:
    """[EXPENSIVE: asks the user's own model] Answer a question from several notes, with sources. Try `recall` first."""
    try:
        find_model(run)
    except InputError as error:
        raise VerbError("unavailable", error.message, f"{error.fix} Until then, use `recall`.") from error
    answer = ask(run, given.question, given.since, given.until)
    if not answer.sources:
        raise VerbError("unavailable", "Nothing matches the question, so the model was not asked.", "Try other words.")
    for notice in answer.warnings:
        warn(notice)
    text = answer.answer or " ".join(answer.gaps)
    status = "ok"
    if not text:  # the model failed, or could be shown none of the passages
        status = "extractive_fallback"
        text = as_text([marked(source.snippet, vars(source)) for source in answer.sources])
    tokens = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
    return {
        "answer": text,
        "sources": [slug_of_result(source) for source in answer.sources],
        "gaps": answer.gaps,
        "cost": {"model": answer.model, **tokens, "usd_estimate": None},
        "synthesis_status": status,
    }
