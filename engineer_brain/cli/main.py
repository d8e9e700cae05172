"""The `engineer-brain` and `team-brain` commands: the ways in, and the one way out."""

import gc
import io
import os
import sys
from collections.abc import Callable

from engineer_brain.cli.quick import plain_sync, print_standup
from engineer_brain.core.crash import log_crash
from engineer_brain.core.errors import BrainError


def _dispatch(words: list[str]) -> None:
    if (options := plain_sync(words)) is not None:
        print_standup(**options)
    else:
        from engineer_brain.cli.app import PROGRAM

        PROGRAM.run(words)


def _dispatch_team(words: list[str]) -> None:
    from engineer_brain.cli.team.app import run

    run(words)


def main() -> None:
    gc.set_threshold(100_000)  # records hold no cycles, and collecting them often costs a tenth of a run
    _run("engineer-brain", _dispatch)


def team_main() -> None:
    _run("team-brain", _dispatch_team)


def _run(program: str, dispatch: Callable[[list[str]], None]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        try:
            dispatch(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except BrainError as error:
        print(f"error: {error.message}\n{error.fix}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except Exception as error:
        print(f"error: {program} hit a bug ({type(error).__name__}).\n{log_crash()}", file=sys.stderr)
        sys.exit(10)
