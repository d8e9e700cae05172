"""The verbs that keep and retire what the user knows."""

from engineer_brain.operations.parameters import AS_OF, AUTHOR, JSON, QUIET, STRICT, WORKSPACE
from engineer_brain.operations.verbs import AsTool, TrimRule, Verb

VERBS = [
    Verb(
        "capture",
        help="""Jot down work, a plan, a blocker, a win or a lesson.

        It reaches your standup or review. Start it with a ticket or number to reword that line of the standup.

        $ engineer-brain capture "Paired with Robin on the refund bug"
        $ engineer-brain capture "blocked: no sandbox account"
        """,
        operation="notes.capture:capture",
        renderer="notes.capture:render",
        shared=[WORKSPACE, AUTHOR, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "adds",
            "Add a line that git does not record to the user's inbox: work done, a plan or a blocker for the next "
            "standup, a win for the review, or a learning. It shows as unconfirmed until the user confirms it.",
            arguments=["text", "kind", "date", "dry_run"],
            with_text=True,
        ),
    ),
    Verb(
        "remember",
        help="""Keep a note on a lesson, decision, win, project or person.

        $ engineer-brain remember "Webhooks retry for a day." --kind decision
        $ engineer-brain remember --title Orders --fact "database=Postgres 14"
        """,
        operation="notes.remember_text:remember_text",
        template="notes/remember.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "adds",
            "Keep a lesson, decision or win, or something about a project or person, for later sessions. A new note is "
            "`inserted` as a draft, and a change to an existing one is `proposed`; both wait for the user's approval. "
            "What is already known is a `duplicate`.",
            arguments=["text", "kind", "title", "id", "source", "alias", "tag", "fact", "until", "dry_run"],
            trim=[TrimRule("diff")],
        ),
    ),
    Verb(
        "forget",
        help="""Retire a note. Its file and its history stay.

        $ engineer-brain forget Orders --reason "Handed over"
        """,
        operation="notes.remember:forget",
        template="notes/forget.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "adds",
            "Propose that a note be retired. It stays as it is until the user approves.",
            arguments=["name", "reason", "dry_run"],
            trim=[TrimRule("backlinks", 3)],
        ),
    ),
]
