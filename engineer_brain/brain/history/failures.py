"""Says in words why the history cannot be used. libgit2 often gives no more than a hash."""

import re
from pathlib import Path

from engineer_brain.core.crash import fix_for_error_text
from engineer_brain.core.errors import RefusedError

_START_ANEW = (
    "Your files are fine. Put the history back from a backup, or rename the folder and run "
    "`engineer-brain update`, which starts a new history."
)


def explain_failure(folder: Path, error: Exception) -> RefusedError:
    """Return the cause and the fix of a failure of libgit2 or the disk."""
    detail = str(error).removeprefix(f"{folder}: ")
    fix = fix_for_error_text(detail)
    if fix or isinstance(error, OSError):
        fix = fix or "Check permissions and free space. If it is damaged, rename the folder, and a new history starts."
        return RefusedError(f"Cannot use the history in {folder}: {detail}.", fix)
    if isinstance(error, KeyError):
        cause = "a saved version is missing from it"
    elif re.search(r"[0-9a-f]{40}", detail):
        cause = "a saved version in it can no longer be read"
    else:
        cause = f"it cannot be read ({detail})"
    return RefusedError(f"Cannot use the history in {folder}: it is damaged, and {cause}.", _START_ANEW)
