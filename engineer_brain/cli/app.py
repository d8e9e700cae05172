"""The `engineer-brain` command line. Its verbs are listed in `operations/verbs/`."""

from engineer_brain.cli.framework.call import run_and_print
from engineer_brain.cli.framework.program import Program
from engineer_brain.operations.verbs import personal_verbs

_ABOUT = """Your engineering profile, standups and reviews, from your own repositories.

To try it on sample repositories, run `engineer-brain demo`. For a team's shared memory, see `team-brain`.
"""

# The verbs that do more on a terminal than run their operation and print its result -> `module:function` in commands/.
_HAND_WRITTEN = {
    "sync": "posting:print_or_post",
    "weekly": "posting:print_or_post",
    "quarterly": "work:quarterly",
    "annual": "work:annual",
    "dashboard": "work:dashboard",
    "serve": "hosted:serve",
    "token new": "hosted:token",
    "token list": "hosted:token",
    "token revoke": "hosted:token",
    "scan": "work:scan",
    "remember": "remember:remember",
    "recall": "notes:recall",
    "notes inbox": "notes:inbox",
    "notes lint": "notes:lint",
    "notes index": "notes:index",
    "ingest": "meetings:ingest",
    "notes findings": "meetings:findings",
    "review": "review:list_proposals",
    "review list": "review:list_proposals",
    "review show": "review:show",
    "review approve": "review:approve",
    "review edit": "review:edit",
    "review reject": "review:reject",
    "propose": "review:propose",
    "login": "services:login",
    "logout": "services:logout",
    "prs": "services:ask_services",
    "jira": "services:ask_services",
    "gcal": "services:gcal",
    "install": "assistants:install",
    "uninstall": "assistants:uninstall",
    "compile": "assistants:compile",
    "context": "assistants:context",
    "mcp": "assistants:mcp",
    "hook": "assistants:hook",
    "demo": "profile:demo",
    "doctor": "profile:doctor",
    "schedule run": "schedule:run",
    "history": "profile:history",
}

_REDIRECTS = {
    "standup": "engineer-brain sync",
    "setup": "engineer-brain install",
    "status": "engineer-brain doctor",
    "search": "engineer-brain recall",
    "undo": "engineer-brain restore",
    "linear": "engineer-brain jira",
    "tickets": "engineer-brain jira",
    "calendar": "engineer-brain gcal",
    "version": "engineer-brain --version",
    "completion": "engineer-brain --completion SHELL",
    "approve": "engineer-brain review approve",
    "team": "team-brain",
    "inbox": "engineer-brain notes inbox",
    "lint": "engineer-brain notes lint",
    "graph": "engineer-brain notes graph",
    "lineage": "engineer-brain notes lineage",
    "register": "team-brain register",
    "join": "team-brain join",
    "onboard": "team-brain onboard",
    "attach": "team-brain attach",
}

_ONLY_NAMED = (
    *("annual", "scan", "why", "handover", "reviewers"),
    *("forget", "mount", "ask", "notes", "ingest", "propose"),
    *("logout", "prs", "jira", "gcal", "notion", "serve", "token"),
    *("library", "compile", "context", "mcp", "hook"),
    *("init", "whoami", "history", "restore"),
)

PROGRAM = Program(
    name="engineer-brain",
    about=_ABOUT,
    groups=personal_verbs(),
    default_command=run_and_print,
    commands_package="engineer_brain.cli.commands",
    hand_written=_HAND_WRITTEN,
    first=("install", "sync", "update", "quarterly", "reflect"),
    redirects=_REDIRECTS,
    only_named=_ONLY_NAMED,
)
build_app = PROGRAM.build
