"""Runs a job's verb in a process of its own, and keeps the log."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from engineer_brain.core.storage.files import decode_for_display, read_bytes, write_private
from engineer_brain.core.text.escaping import printable
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import duration, excerpt
from engineer_brain.scheduling.environment import job_environment
from engineer_brain.scheduling.jobs import Job, Outcome

TIME_LIMIT_SECONDS = 30 * 60
RUN_CHARACTERS = 20_000
LOG_BYTES = 100_000


def run_in_subprocess(job: Job, root: Path, words: Sequence[str]) -> tuple[str, str]:
    """Run a verb in the workspace, with the job's variables. Return why it failed, or "", and what it printed."""
    with tempfile.TemporaryFile() as file:  # a pipe would stay open for as long as any child of a stopped run
        try:
            code = subprocess.call(
                [*job.program, *words, "--workspace", str(root)],
                cwd=root,
                env=job_environment(job.environment),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                timeout=TIME_LIMIT_SECONDS,
            )
            failure = f"It exited with code {code}." if code else ""
        except subprocess.TimeoutExpired:
            failure = f"It was stopped after {duration(TIME_LIMIT_SECONDS)}."
        except OSError as error:
            failure = f"Cannot start {job.program[0]}: {error.strerror}."
        file.seek(0)
        output = mask_secrets(printable(decode_for_display(file.read())))
    errors = [line.removeprefix("error: ") for line in output.splitlines() if line.startswith("error: ")]
    if failure and errors:
        failure = excerpt(errors[-1], 300)
    return failure, output


def add_to_log(job: Job, outcome: Outcome, output: str) -> None:
    """Put a run at the top of the job's log. Long output loses its middle, and the oldest runs fall off the end."""
    if len(output) > RUN_CHARACTERS:
        half = RUN_CHARACTERS // 2
        output = f"{output[:half]}\n[{len(output) - RUN_CHARACTERS:,} characters left out]\n{output[-half:]}"
    entry = f"== {outcome.started} {job.kind}: {outcome.status}. {outcome.reason}".rstrip() + f"\n{output}\n"
    log = entry.encode(errors="replace") + (read_bytes(job.log) or b"")
    if len(log) > LOG_BYTES:
        log = log[: log.rfind(b"\n", 0, LOG_BYTES) + 1]
    write_private(job.log, log)
