"""The verbs under "Your work"."""

from engineer_brain.operations.parameters import (
    AS_OF,
    AUTHOR,
    JSON,
    OFFLINE,
    QUIET,
    STRICT,
    WORKSPACE,
    WORKSPACE_ARGUMENT,
)
from engineer_brain.operations.verbs import AsTool, NoTool, TrimRule, Verb

# It has a name of its own so that `cli/main.py` can run it without the rest of the command line.
SYNC = Verb(
    "sync",
    help="""Write today's standup: done, planned and blockers.

    $ engineer-brain sync
    $ engineer-brain sync --format slack
    $ engineer-brain sync --since 2026-06-08
    $ engineer-brain sync --post --dry-run
    $ engineer-brain sync --polish
    """,
    operation="sync:sync",
    renderer="sync:as_text",
    shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
    settles_aliases=True,
    mentions_waiting=True,
    tool=AsTool(
        "reads",
        "Get today's standup: done, planned and blockers. `text` is ready to paste. Despite its name, it only reads.",
        arguments=["since", "format", "author", "as_of", "offline"],
        with_text=True,
        trim=[
            TrimRule("*.facts"),
            TrimRule("*.commits", 1),
            TrimRule("*.links"),
            TrimRule("*.commits"),
            TrimRule("done"),
            TrimRule("planned"),
        ],
    ),
)

_REVIEW_TRIM = [
    TrimRule("*.previous_commits"),
    TrimRule("numbers.commits"),
    TrimRule("numbers.urls"),
    TrimRule("reviews", 5),
    TrimRule("tickets", 5),
    TrimRule("learnings", 5),
    TrimRule("captured", 5),
    TrimRule("*.commits", 1),
    TrimRule("*.counted"),
    TrimRule("highlights.related"),
    TrimRule("*.links"),
    TrimRule("reviews"),
    TrimRule("tickets"),
    TrimRule("collaboration"),
    TrimRule("in_flight"),
    TrimRule("releases"),
    TrimRule("themes.named", 1),
    TrimRule("growth"),
    TrimRule("themes"),
    TrimRule("captured"),
    TrimRule("highlights.reasons", 2),
    TrimRule("highlights", 1),
]

VERBS = [
    SYNC,
    Verb(
        "weekly",
        help="""Write a weekly update: shipped, in flight, next, needs help.

        $ engineer-brain weekly
        $ engineer-brain weekly last --format slack
        """,
        operation="weekly:weekly",
        renderer="weekly:as_text",
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=AsTool(
            "reads",
            "Get a weekly update, or notes for a one-to-one: shipped, in flight, next and needs help. `text` is ready "
            "to paste.",
            arguments=["week", "since", "until", "about", "format", "author", "as_of", "offline"],
            with_text=True,
            trim=[TrimRule("*.facts"), *_REVIEW_TRIM, TrimRule("planned")],
        ),
    ),
    Verb(
        "quarterly",
        help="""Write a review of a quarter, ready to edit.

        It holds accomplishments, numbers, growth and next goals.

        $ engineer-brain quarterly last > review.md
        $ engineer-brain quarterly 2026-Q2 --format csv
        $ engineer-brain quarterly --about refunds
        """,
        operation="quarterly:quarterly",
        renderer="quarterly:as_text",
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=AsTool(
            "reads",
            "Get a review of a quarter: accomplishments, numbers, growth and next goals. `text` is ready to edit.",
            arguments=["quarter", "since", "until", "about", "format", "author", "as_of", "offline"],
            with_text=True,
            trim=_REVIEW_TRIM,
        ),
    ),
    Verb(
        "annual",
        help="""Write a review of a year, ready to edit.

        $ engineer-brain annual > review.md
        $ engineer-brain annual last --about payments
        """,
        operation="annual:annual",
        renderer="quarterly:as_text",
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=AsTool(
            "reads",
            "Get a review of a calendar or fiscal year, with the parts of `quarterly`. `text` is ready to edit.",
            arguments=["year", "about", "format", "author", "as_of", "offline"],
            with_text=True,
            trim=_REVIEW_TRIM,
        ),
    ),
    Verb(
        "highlight",
        help="""Give a piece of work its impact or title, or drop it.

        Every later report keeps to it. With no option, the work becomes a highlight whatever its rank.

        $ engineer-brain highlight 471 --impact "No card has been charged twice since."
        $ engineer-brain highlight WEB-214 --title "Saved cards"
        $ engineer-brain highlight 64 --drop
        """,
        operation="highlight:highlight",
        template="highlight.txt.j2",
        shared=[WORKSPACE, AUTHOR, AS_OF, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=NoTool("Reports print its words as the user's own. An assistant can `capture` a win, which is marked."),
    ),
    Verb(
        "reflect",
        help="""Look back on 90 days: habits, blind spots and next steps.

        $ engineer-brain reflect
        """,
        operation="reflect:reflect",
        template="reflect.md.j2",
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=AsTool(
            "reads",
            "Look back on the user's last 90 days: expertise, patterns, habits, blind spots and next steps. `text` is "
            "ready to show.",
            arguments=["author", "as_of", "offline"],
            with_text=True,
            trim=[TrimRule("expertise", 15), TrimRule("weeks"), TrimRule("expertise", 5), TrimRule("going_well")],
        ),
    ),
    Verb(
        "dashboard",
        help="""Open a local page with your standup, expertise and notes.

        $ engineer-brain dashboard
        $ engineer-brain dashboard --export profile.html --anonymize
        """,
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, QUIET],
        tool=NoTool("It starts a server for the user's browser, where proposals can be approved."),
    ),
    Verb(
        "scan",
        help="""List your commits, branches and uncommitted files.

        It writes nothing.

        $ engineer-brain scan
        $ engineer-brain scan ~/work 30 --json
        """,
        operation="scan:scan",
        renderer="scan:as_text",
        shared=[WORKSPACE_ARGUMENT, WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=AsTool(
            "reads",
            "List the user's recent commits, unmerged branches and uncommitted files, across all their repositories, "
            "and their pull requests, reviews and tickets where a service is connected.",
            arguments=["days", "author_pattern", "all_authors", "author", "as_of", "offline"],
            trim=[
                TrimRule("files_touched.*", 5),
                TrimRule("uncommitted.files", 10),
                TrimRule("co_authored", 5),
                TrimRule("repositories", 20),
                TrimRule("branches", 10),
                TrimRule("*.tickets", 10),
                TrimRule("*.events", 5),
                TrimRule("*.reviews", 10),
                TrimRule("*.authored_prs", 10),
                TrimRule("*.review_requests", 5),
                TrimRule("*.releases", 5),
                TrimRule("commits", 10),
                TrimRule("files_touched"),
                TrimRule("co_authored"),
                TrimRule("velocity.per_repo", 10),
                TrimRule("*.events"),
                TrimRule("*.tickets"),
                TrimRule("*.review_requests"),
                TrimRule("*.releases"),
                TrimRule("*.reviews"),
                TrimRule("*.authored_prs"),
            ],
        ),
    ),
    Verb(
        "why",
        help="""Show the evidence for a skill or area, and who else knows it.

        $ engineer-brain why python
        $ engineer-brain why orders-api/orders/payments
        """,
        operation="why:why",
        renderer="why:as_text",
        shared=[WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        tool=AsTool(
            "reads",
            "Show how well the user knows something, with the rule, counts and commits behind that level. For a path, "
            "also who else knows it.",
            arguments=["topic", "author", "as_of", "offline"],
            trim=[
                TrimRule("answers.evidence", 10),
                TrimRule("answers.reviews", 10),
                TrimRule("answers.without_commits", 10),
                TrimRule("answers.others", 5),
                TrimRule("answers.repos", 5),
                TrimRule("answers.reviews"),
                TrimRule("answers.evidence"),
                TrimRule("answers.without_commits"),
                TrimRule("answers", 1),
            ],
        ),
    ),
]
