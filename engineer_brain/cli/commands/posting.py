"""`sync` and `weekly` on the command line, where they take `--post`. No assistant's tool has these options."""

from typing import TYPE_CHECKING, Annotated, Any

from engineer_brain.cli.framework.call import Call, run_and_print
from engineer_brain.core.errors import InputError
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.verbs import VerbContext

if TYPE_CHECKING:
    from engineer_brain.operations.post import Post


def print_or_post(
    call: Call,
    format: str,
    post: Annotated[bool, Option("--post", help="Send it to Slack, once. It needs `login slack`.")] = False,
    again: Annotated[bool, Option("--again", help="With --post: send it even if it has gone before.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="With --post: show what would go, and send nothing.")] = False,
) -> None:
    """Print the report or, with `--post`, send it."""
    if not post:
        if again or dry_run:
            raise InputError(f"{'--again' if again else '--dry-run'} is for posting.", "Add --post.")
        run_and_print(call)
        return
    as_json = call.output.as_json or format == "json"
    run_and_print(_PostingCall(call.verb, {**call.values, "format": "slack", "as_json": as_json}))


class _PostingCall(Call):
    """A call whose result goes to Slack, in the very words that it would be printed in."""

    def present(self, context: VerbContext, result: Any) -> None:
        from engineer_brain.operations.post import post

        text = self.verb.render(context, result, self.values) or ""
        outcome = post(self.run, result, text, again=self.values["again"], dry_run=self.values["dry_run"])
        self.output.present(outcome, lambda: _outcome_text(outcome))


def _outcome_text(outcome: "Post") -> str:
    count = len(outcome.messages)
    if outcome.status == "already_posted":
        return f"Did not post {outcome.report} a second time."
    if outcome.status == "empty":
        return f"Skipped posting {outcome.report}, since it is empty."
    if outcome.status == "posted":
        in_parts = f", in {count} messages" if count > 1 else ""
        return f"Posted {outcome.report} to Slack{in_parts}."
    return "\n--- next message ---\n".join(outcome.messages)
