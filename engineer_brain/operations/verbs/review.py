"""The verbs that propose changes, and decide them."""

from engineer_brain.operations.parameters import AS_OF, JSON, QUIET, STRICT, WORKSPACE
from engineer_brain.operations.verbs import AsTool, NoTool, TrimRule, Verb

_USER_DECIDES = NoTool("`review_list` is a tool. Only the user approves, edits or rejects.")


VERBS = [
    Verb(
        "review",
        help="""Approve or reject the changes that assistants proposed.

        $ engineer-brain review
        $ engineer-brain review approve f791
        """,
        operation="notes.review:list_proposals",
        template="review/list.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "review list",
        help="List what waits for you. `review` alone does the same.",
        operation="notes.review:list_proposals",
        template="review/list.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "List the proposals and draft notes that wait for the user's decision. Only the user can decide them.",
            trim=[
                TrimRule("proposals.diff"),
                TrimRule("proposals.writes"),
                TrimRule("proposals.drops"),
                TrimRule("proposals.text"),
                TrimRule("proposals.old"),
                TrimRule("proposals.before"),
                TrimRule("proposals.after"),
            ],
        ),
    ),
    Verb(
        "review show",
        help="Show why a change was proposed, its source and its diff.",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "review approve",
        help="""Make a proposed change.

        One whose target has changed since closes as stale, with exit 3.

        $ engineer-brain review approve --all --kind preference
        """,
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "review edit",
        help="Reword a change in your editor, and approve it as written.",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "review reject",
        help="Turn a change down. A draft is retired.",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=_USER_DECIDES,
    ),
    Verb(
        "propose",
        help="""Ask for a change to a note or BRAIN.md, as an assistant does.

        It waits in `review`. `add` appends text and `replace` rewords it. `fact` sets a value and `contradiction`
        contests it. `link`, `supersede` and `merge` relate two notes. `new` starts a note and `retire` ends one.

        $ engineer-brain propose add BRAIN.md --section Goals --text "- [ ] Learn Rust" --why "You said so"
        """,
        operation="notes.propose:propose_change",
        template="review/proposed.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "writes",
            "Ask the user for a change to an existing note or to their own lines of BRAIN.md. Nothing changes until "
            "they approve it in `engineer-brain review`, which you must leave to them. Give only the arguments that "
            "the kind names. A second correction of one fact replaces the first. Your own draft changes at once.",
            arguments=[
                "kind",
                "target",
                "why",
                "text",
                "fact",
                "old",
                "section",
                "other",
                "provisional",
                "note_kind",
                "source",
                "dry_run",
            ],
            with_text=True,
            trim=[
                TrimRule("proposal.writes"),
                TrimRule("proposal.drops"),
                TrimRule("proposal.before"),
                TrimRule("proposal.after"),
                TrimRule("proposal.text"),
                TrimRule("proposal.old"),
                TrimRule("proposal.diff"),
            ],
        ),
    ),
]
