"""The `team-brain` command line. Its verbs are listed in `operations/verbs/team.py`."""

import re
from pathlib import Path

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.program import Program
from engineer_brain.core.errors import InputError
from engineer_brain.operations.verbs.team import GROUPS

_ABOUT = """Shared memory for a team's initiatives.

What one engineer's assistant works out, the next starts from. One of you runs `team-brain serve`.
"""

# The verbs that start from no session, or that do not end -> `module:function` in this package.
_HAND_WRITTEN = {
    "watch": "commands:watch",
    "register": "commands:register",
    "join": "commands:join",
    "onboard": "commands:onboard",
    "teams": "commands:teams",
    "use": "commands:use",
    "serve": "commands:serve",
    "backup": "commands:backup",
    "restore-backup": "commands:restore_backup",
    "mcp": "commands:mcp",
}

_REDIRECTS = {
    "search": "team-brain recall",
    "status": "team-brain whoami",
    "invite": "team-brain rotate-invite",
    "version": "team-brain --version",
    "completion": "team-brain --completion SHELL",
}

_PROSE_WITH_A_DASH = re.compile(r"-[^=\s]*\s")


def _run_in_team(call: Call) -> None:
    """Run a verb in a session with the chosen team, and print its result."""
    from engineer_brain.operations.team.session import TeamSelection

    selection = TeamSelection(call.workspace, call.values["team"], call.values["server"])
    with selection.open(offline=call.values.get("offline", False)) as session:
        call.present(session, call.result(session))


PROGRAM = Program(
    name="team-brain",
    about=_ABOUT,
    groups=GROUPS,
    default_command=_run_in_team,
    commands_package="engineer_brain.cli.team",
    hand_written=_HAND_WRITTEN,
    first=("register", "join", "attach", "remember", "recall"),
    redirects=_REDIRECTS,
)
build_app = PROGRAM.build


def run(words: list[str]) -> None:
    """Run the program. A text such as "--force is needed here" gets a space in front, so as to pass for no option.

    The operations trim that space.
    """
    if words[:1] == ["restore"] and words[1:] and not words[1].isdigit() and Path(words[1]).is_file():
        raise InputError("`restore` brings back a memory, and takes no file.", "Use `team-brain restore-backup FILE`.")
    PROGRAM.run([f" {word}" if _PROSE_WITH_A_DASH.match(word) else word for word in words])
