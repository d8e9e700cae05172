"""`remember`, which on a terminal asks about a note that the new one repeats or reverses."""

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.streams import on_terminal

_TEMPLATE = "notes/remember.txt.j2"


def remember(call: Call) -> None:
    from engineer_brain.operations.notes.forget import forget

    run = call.run
    output = call.output
    result = call.result(run)
    is_read_by_user = on_terminal() and not (output.as_json or output.quiet or call.values.get("draft"))
    asks = is_read_by_user and not result.dry_run
    output.render(run.templates, _TEMPLATE, result, asks=asks)
    if not asks:
        return
    for similar in result.similar:
        try:
            answer = input(f"{run.templates.phrase('notes/similar.j2', 'question', similar)} [y/N] ")
        except EOFError:
            return
        if answer.strip().casefold() not in ("y", "yes"):
            continue
        if similar.relation == "paraphrase":
            settled = forget(run, result.path, merge_into=similar.path)
        else:
            settled = forget(run, similar.path, superseded_by=result.path)
        output.render(run.templates, "notes/forget.txt.j2", settled)
