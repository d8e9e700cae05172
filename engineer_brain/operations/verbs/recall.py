"""The verbs that search what the user knows."""

from engineer_brain.operations.parameters import AS_OF, AUTHOR, JSON, OFFLINE, QUIET, STRICT, WORKSPACE, Option
from engineer_brain.operations.verbs import AsTool, NoTool, TrimRule, Verb

_OFFLINE_SEARCH = OFFLINE._replace(
    marker=Option(
        "--offline", help="Never download the model.", tool_help="Never download the model for search by meaning."
    )
)

VERBS = [
    Verb(
        "recall",
        help="""Search your notes, commits, team and mounted folders.

        $ engineer-brain recall why do webhooks retry
        $ engineer-brain recall what did I do on refunds last week
        $ engineer-brain recall '"double charges" -voucher'
        """,
        operation="notes.recall:recall",
        template="recall.txt.j2",
        shared=[WORKSPACE, AUTHOR, AS_OF, _OFFLINE_SEARCH, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "Search the user's notes, profile, own commits, team and mounted folders for what they decided, learned or "
            'did, and when ("last week" works). Cite `path`. Where a result or one of its `facts` is draft, '
            "provisional, contested, superseded or expired, or has `reversed_by` or `pending` changes, say so.",
            arguments=["query", "limit", "since", "until", "mode", "author", "as_of", "offline"],
            trim=[TrimRule("results")],
        ),
    ),
    Verb(
        "mount",
        help="Have recall read a vault, decision records or another brain.",
        tool=NoTool("Only the user chooses which folders are read."),
    ),
    Verb(
        "mount add",
        help="""Search a folder too, and never write there.

        $ engineer-brain mount add api/docs/adr --name decisions
        """,
        operation="notes.mounts:add_mount",
        template="mounts.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("Only the user chooses which folders are read."),
    ),
    Verb(
        "mount list",
        help="List the folders that are mounted on this machine.",
        operation="notes.mounts:list_mounts",
        template="mounts.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("Each result of `recall` names its mount."),
    ),
    Verb(
        "mount remove",
        help="Stop searching a mounted folder.",
        operation="notes.mounts:remove_mount",
        template="mounts.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("Only the user chooses which folders are read."),
    ),
]
