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
        help="""Keep a lesson, decision, preference, project or person.

        $ engineer-brain remember "Webhooks retry for a day." --kind decision
        $ engineer-brain remember --title Orders --fact "database=Postgres 14"
        $ engineer-brain remember "Staging is frozen." --until friday
        """,
        operation="notes.remember_text:remember_text",
        template="notes/remember.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "writes",
            "Keep a lesson, decision, preference or fact for later sessions. A new note is `inserted` as a draft. Your "
            "unreviewed draft is `updated`, and a change to any other note is `proposed`; all wait for the user's "
            "approval. What is known is a `duplicate`. `similar` lists what it seems to repeat or reverse.",
            arguments=["text", "kind", "title", "id", "source", "alias", "tag", "fact", "until", "dry_run"],
            trim=[TrimRule("diff")],
        ),
    ),
    Verb(
        "forget",
        help="""Retire a note. Its file and its history stay.

        $ engineer-brain forget Orders --reason "Handed over"
        """,
        operation="notes.forget_text:forget_text",
        template="notes/forget.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "writes",
            "Retire a draft of yours that the user has not touched. For any other note, it is `proposed`, and the note "
            "stays as it is until the user approves.",
            arguments=["name", "reason", "dry_run"],
            trim=[TrimRule("backlinks", 3)],
        ),
    ),
]
