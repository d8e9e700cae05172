"""`notion` and the verbs below it."""

from engineer_brain.operations.parameters import AS_OF, JSON, QUIET, STRICT, WORKSPACE
from engineer_brain.operations.verbs import NoTool, Verb

_USER_PUBLISHES = NoTool("Only the user publishes notes, and applies what was decided in Notion.")

VERBS = [
    Verb("notion", help="Read your notes and approve changes in Notion.", tool=_USER_PUBLISHES),
    Verb(
        "notion connect",
        help="""Create the databases under a page of yours.

        It needs `login notion`, and publishes nothing. Run again, it restores what was deleted there.

        $ engineer-brain notion connect PAGE --kind decisions --kind review
        $ engineer-brain notion connect PAGE --tasks DATABASE --map date=Due
        """,
        operation="notion.connect:connect",
        template="notion/connect.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=_USER_PUBLISHES,
    ),
    Verb(
        "notion sync",
        help="""Take in what was done in Notion, then publish what changed.

        $ engineer-brain notion sync --dry-run
        """,
        operation="notion.sync:sync",
        template="notion/sync.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=_USER_PUBLISHES,
    ),
    Verb(
        "notion status",
        help="Show what waits or conflicts, and what is not published.",
        operation="notion.sync:status",
        template="notion/status.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=NoTool("It shows text that anyone in Notion may have written. `review_list` has what waits."),
    ),
]
