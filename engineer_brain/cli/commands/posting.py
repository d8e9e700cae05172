"""The reports on the command line, where they take `--polish` and `--post`. No assistant's tool has these options."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from engineer_brain.cli.framework.call import Call, run_and_print
from engineer_brain.core.errors import InputError
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.verbs import VerbContext

if TYPE_CHECKING:
    from engineer_brain.operations.post import Post

Polish = Annotated[bool, Option("--polish", help="Have your own model reword it. It needs `login model`.")]
ShowOnly = Annotated[bool, Option("--dry-run", help="Show what would be sent, and send nothing.")]

_BEFORE_POLISH = "This would go to Slack, in the model's words where they pass the check:"


def print_or_post(
    call: Call,
    format: str,
    polish: Polish = False,
    post: Annotated[bool, Option("--post", help="Send it to Slack, once. It needs `login slack`.")] = False,
    again: Annotated[bool, Option("--again", help="With --post: send it even if it has gone before.")] = False,
    dry_run: ShowOnly = False,
) -> None:
    """Print the report or, with `--post`, send it."""
    if post:
        as_json = call.output.as_json or format == "json"
        run_and_print(_PostingCall(call.verb, {**call.values, "format": "slack", "as_json": as_json}))
        return
    if again:
        raise InputError("--again is for posting.", "Add --post.")
    if dry_run and not polish:
        raise InputError("--dry-run shows what would be sent.", "Add --post or --polish.")
    print_report(call)


def print_report(call: Call) -> None:
    """Print the report, polished if that is asked for."""
    run_and_print(_PolishingCall(call.verb, call.values) if call.values["polish"] else call)


class _PolishingCall(Call):
    """A call whose result is reworded by the user's model before it is printed."""

    def present(self, context: VerbContext, result: Any) -> None:
        if self.values["dry_run"]:
            _present_preview(self, result)
        else:
            super().present(context, _polished(self, result))


class _PostingCall(Call):
    """A call whose result goes to Slack, in the very words that it would be printed in."""

    def present(self, context: VerbContext, result: Any) -> None:
        from engineer_brain.operations.post import post

        polish, dry_run = self.values["polish"], self.values["dry_run"]

        def write() -> str:
            report = _polished(self, result) if polish and not dry_run else result
            return self.verb.render(context, report, self.values) or ""

        outcome = post(self.run, result, write, again=self.values["again"], dry_run=dry_run)
        if polish and outcome.status == "dry_run":
            _present_preview(self, result, outcome)
        else:
            self.output.present(outcome, lambda: _outcome_text(outcome))


def _polished(call: Call, report: Any) -> Any:
    from engineer_brain.operations.polish import polish

    with call.output.progress(call.run) as run:
        return polish(run, report)


def _present_preview(call: Call, report: Any, post: "Post | None" = None) -> None:
    """Print what the model would be sent, and then what `post` would send."""
    from engineer_brain.operations.polish import PolishPreview, preview

    result = PolishPreview(preview(call.run, report), (post or report).warnings, post)
    parts = [result.preview.as_text()]
    if post:
        parts += [_BEFORE_POLISH, _outcome_text(post)]
    output = replace(call.output, as_json=call.output.as_json or call.values["format"] == "json")
    output.present(result, lambda: "\n\n".join(parts))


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
