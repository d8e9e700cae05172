"""The verbs under "Profile and set-up"."""

from engineer_brain.operations.parameters import (
    AS_OF,
    AUTHOR,
    JSON,
    OFFLINE,
    QUIET,
    STRICT,
    WORKSPACE,
    WORKSPACE_ARGUMENT,
    Option,
)
from engineer_brain.operations.verbs import AsTool, NoTool, TrimRule, Verb

_STRICT_DOCTOR = STRICT._replace(marker=Option("--strict", help="Exit 1 if there are problems. Advice passes."))
_NOT_FOR_ASSISTANTS = NoTool("Only the user chooses what runs unattended. `doctor` tells how the jobs are doing.")

VERBS = [
    Verb(
        "update",
        help="""Refresh your profile, BRAIN.md, and your assistants' copies.

        It reads your whole history, and rewrites only the lines between its own markers.

        $ engineer-brain update
        $ engineer-brain update --dry-run
        """,
        operation="update:update",
        renderer="update:as_text",
        shared=[WORKSPACE_ARGUMENT, WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        mentions_waiting=True,
        tool=AsTool(
            "writes",
            "Create or refresh the profile. Writes BRAIN.md and the installed assistants' files. The user's own lines "
            "stay, and the earlier version goes to history.",
            arguments=["dry_run", "author", "as_of", "offline"],
            trim=[TrimRule("files.diff"), TrimRule("diff"), TrimRule("moves", 5), TrimRule("patterns", 3)],
        ),
    ),
    Verb(
        "demo",
        help="""Try it on sample repositories.

        It needs no repositories of yours, and no git identity.

        $ engineer-brain demo
        """,
        shared=[AS_OF, JSON, STRICT, QUIET],
        tool=NoTool("It creates a folder outside the workspace."),
    ),
    Verb(
        "init",
        help="""Write your first BRAIN.md, without setting up an assistant.

        It also writes config.toml, and adopts a Brainstack profile if it finds one. It is safe to run again.

        $ engineer-brain init ~/work
        """,
        operation="update:init",
        renderer="update:as_text",
        shared=[WORKSPACE_ARGUMENT, WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=NoTool("`update` creates the profile too."),
    ),
    Verb(
        "doctor",
        help="""Check your set-up, and say how to fix what is wrong.

        It writes nothing.
        """,
        shared=[WORKSPACE_ARGUMENT, WORKSPACE, AUTHOR, AS_OF, OFFLINE, JSON, _STRICT_DOCTOR, QUIET],
        tool=AsTool(
            "reads",
            "Check the set-up, and say how to fix what is wrong. Use it when another tool fails or finds no work.",
            arguments=["author", "as_of", "offline"],
            trim=[TrimRule("parts.findings", 1)],
        ),
    ),
    Verb("schedule", help="Have your system's scheduler run update, sync, weekly or notion.", tool=_NOT_FOR_ASSISTANTS),
    Verb(
        "schedule add",
        help="""Schedule a job for this workspace, or change it.

        A missed run catches up once, and days off are skipped.

        $ engineer-brain schedule add update
        $ engineer-brain schedule add sync --at 09:15 --post
        """,
        operation="schedule.manage:add_job",
        template="schedules.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=_NOT_FOR_ASSISTANTS,
    ),
    Verb(
        "schedule list",
        help="List your jobs, with how each last went and where its log is.",
        operation="schedule.manage:list_jobs",
        template="schedules.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=_NOT_FOR_ASSISTANTS,
    ),
    Verb(
        "schedule remove",
        help="Take a job out of the scheduler, and delete its log.",
        operation="schedule.manage:remove_job",
        template="schedules.txt.j2",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=_NOT_FOR_ASSISTANTS,
    ),
    Verb(
        "schedule run",
        help="""Try a job now, exactly as the scheduler would run it.

        It gets none of your shell's secrets, it posts if the job does, and it is skipped on a day off.

        $ engineer-brain schedule run update
        """,
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=_NOT_FOR_ASSISTANTS,
    ),
    Verb(
        "whoami",
        help="""Show whose commits count as yours, and why.

        $ engineer-brain whoami
        $ engineer-brain whoami --add 77+sam@users.noreply.github.com
        """,
        operation="whoami:whoami",
        template="whoami.txt.j2",
        shared=[WORKSPACE, AUTHOR, AS_OF, JSON, STRICT, QUIET],
        shows_progress=True,
        settles_aliases=True,
        tool=AsTool(
            "reads",
            "Show whose commits count as the user's and why, and which addresses only look like theirs. Use it when a "
            "report misses their work. Only the user can settle an address.",
            arguments=["author", "as_of"],
        ),
    ),
    Verb(
        "history",
        help="""List earlier versions of BRAIN.md or a note, or print one.

        $ engineer-brain history
        $ engineer-brain history --diff
        """,
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("Old versions hold text that the user has since removed."),
    ),
    Verb(
        "restore",
        help="""Bring back an earlier version of a file.

        What the file says now is saved first.

        $ engineer-brain restore d7c7810bbb
        """,
        operation="history:restore",
        renderer="history:restored_as_text",
        shared=[WORKSPACE, JSON, STRICT, QUIET],
        tool=NoTool("It replaces the user's own text."),
    ),
]
