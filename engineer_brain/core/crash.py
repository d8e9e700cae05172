"""The log that stands in for a traceback."""

from engineer_brain.core.version import __version__


def log_crash() -> str:
    """Save the exception being handled, and return a sentence that says where."""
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
