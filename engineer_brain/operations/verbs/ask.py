"""The verb that has the user's own model answer a question."""

from engineer_brain.operations.parameters import AS_OF, AUTHOR, JSON, OFFLINE, QUIET, STRICT, WORKSPACE, Option
from engineer_brain.operations.verbs import NoTool, Verb

_OFFLINE_MODEL = OFFLINE._replace(marker=Option("--offline", help="Ask only a model on this machine."))

VERBS = [
    Verb(
        "ask",
        help="""Have your own model answer from what recall finds.

        Each statement cites its passages. Without `login model`, it prints the passages.

        $ engineer-brain ask why do webhooks retry
        $ engineer-brain ask what did I do on refunds --dry-run
        """,
        operation="notes.ask:ask",
        renderer="notes.ask:as_text",
        shared=[WORKSPACE, AUTHOR, AS_OF, _OFFLINE_MODEL, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=NoTool("An assistant is a model itself, and has `recall`."),
    ),
]
