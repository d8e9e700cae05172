"""The `engineer-brain` command: the way in, and the one way out."""

import gc
import io
import os
import sys

from engineer_brain.cli.quick import plain_sync, print_standup
from engineer_brain.core.errors import BrainError
from engineer_brain.core.version import __version__


def _dispatch(words: list[str]) -> None:
    if (options := plain_sync(words)) is not None:
        print_standup(**options)
    else:
        from engineer_brain.cli.app import build_app

        build_app(words[0] if words else None)()


def main() -> None:
    gc.set_threshold(100_000)  # records hold no cycles, and collecting them often costs a tenth of a run
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        try:
            _dispatch(sys.argv[1:])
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
        print(f"error: engineer-brain hit a bug ({type(error).__name__}).\n{_log_crash()}", file=sys.stderr)
        sys.exit(10)


def _log_crash() -> str:
    import platform
    import traceback

    from platformdirs import user_log_path

    log = user_log_path("engineer-brain", appauthor=False) / "crash.log"
    versions = f"engineer-brain {__version__}, Python {platform.python_version()}, {platform.platform()}"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(f"{versions}\n\n{traceback.format_exc()}", encoding="utf-8", errors="replace")
    except OSError as error:
        return f"The log {log} could not be written: {error.strerror}."
    return f"Please report it, with the log in {log}."
