"""`notes` and the verbs below it."""

from engineer_brain.operations.parameters import AS_OF, JSON, QUIET, STRICT, WORKSPACE, Option
from engineer_brain.operations.verbs import AsTool, NoTool, TrimRule, Verb

_STRICT_LINT = STRICT._replace(marker=Option("--strict", help="Exit 1 if there is any finding."))


VERBS = [
    Verb(
        "notes",
        help="List and show your notes, and keep them in order.",
        tool=NoTool("Those that only read are tools, but for `lineage`, which shows text since removed."),
    ),
    Verb(
        "notes show",
        help="""Show a note with its facts and backlinks.

        If no note has that name, it lists the nearest names.
        """,
        operation="notes.browse:show_note",
        template="notes/show.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "One note, whole, with its aliases, its facts' current values and timelines, and its backlinks; or `near` "
            "matches. A draft, or a provisional or contested value, is not settled: say so when you use it.",
            arguments=["name"],
            trim=[
                TrimRule("note.links", 3),
                TrimRule("note.backlinks", 3),
                TrimRule("note.mentions", 3),
                TrimRule("near", 3),
                TrimRule("note.body", 10),
            ],
        ),
    ),
    Verb(
        "notes list",
        help="List your notes, newest first.",
        operation="notes.browse:list_notes",
        renderer="notes.browse:list_as_text",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "The titles of the user's notes, newest first.",
            arguments=["kind", "tag", "limit"],
            trim=[TrimRule("notes", 5)],
        ),
    ),
    Verb(
        "notes lineage",
        help="Show how your notes' wording about a term changed over time.",
        operation="notes.lineage:lineage",
        template="notes/lineage.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("It shows text that the user has since removed."),
    ),
    Verb(
        "notes inbox",
        help="""Suggest where each captured line belongs, and file it.

        On a terminal, it asks line by line.

        $ engineer-brain notes inbox
        $ engineer-brain notes inbox --all
        """,
        operation="notes.inbox:show_inbox",
        shared=[WORKSPACE, AS_OF, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "List the captured lines that wait in the inbox, open blockers and plans among them, and where each "
            "belongs. Only the user can file, tick or confirm them.",
        ),
    ),
    Verb(
        "notes lint",
        help="Find broken links, secrets, and malformed or stale notes.",
        operation="notes.lint:lint_notes",
        template="notes/lint.txt.j2",
        shared=[WORKSPACE, AS_OF, JSON, _STRICT_LINT, QUIET],
        tool=AsTool(
            "reads",
            "Find broken links, bad front matter, duplicate ids, secrets, and thin or stale notes. No secret is "
            "quoted.",
            arguments=["as_of"],
        ),
    ),
    Verb(
        "notes graph",
        help="Show hubs, orphans and backlinks.",
        operation="notes.graph:note_graph",
        renderer="notes.graph:as_text",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=AsTool(
            "reads",
            "See how the notes link to each other: nodes, edges, hubs and orphans.",
            arguments=["name"],
            trim=[TrimRule("orphans", 10), TrimRule("edges", 20), TrimRule("nodes", 20)],
        ),
    ),
    Verb(
        "notes index",
        help="Write index.md, llms.txt and llms-full.txt of your notes.",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("It writes files among the user's notes."),
    ),
    Verb(
        "notes remote",
        help="""Set the private git remote that carries your notes.

        Without an address, it shows the one that is set. Each machine keeps its own.

        $ engineer-brain notes remote git@example.com:me/brain.git
        """,
        operation="notes.remote:set_remote",
        template="notes/remote.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("Only the user says where their notes go."),
    ),
    Verb(
        "notes push",
        help="""Send your notes to the remote, after merging what it has.

        Attachments, the inbox, the library, highlights.toml and your own parts of BRAIN.md go too. A file that holds
        a secret is held back.
        """,
        operation="notes.remote:push",
        template="notes/exchange.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("It sends the user's notes off this machine."),
    ),
    Verb(
        "notes pull",
        help="""Merge what your other machines have pushed.

        A conflict keeps both texts. `restore` brings back a file as it was before.
        """,
        operation="notes.remote:pull",
        template="notes/exchange.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("It changes the user's notes, with their git credentials."),
    ),
]
