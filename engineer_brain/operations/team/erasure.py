"""Takes erased text out of the pages that no refresh rewrites, and names the user's own files that still hold it."""

import re
from collections.abc import Callable, Sequence
from html import unescape
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.operations.team import pages
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError
from engineer_brain.team.client.cache import CachedInitiative
from engineer_brain.team.client.page import TeamPage

_CITATION = re.compile(r"(?:\[|\*\*)#(\d{1,10})\\?(?:\]|\*\*)")
_PAGE_NAME = re.compile(r"([A-Z0-9._-]+?)(-breakdown(?:\.\d+)?)?\.md")
_TELLING_LENGTH = 40
"""How many letters and digits of a memory's line identify it. Pages cut long texts short."""
_SHORTEST_LINE = 8


def clean_pages(session: TeamSession, copy_of: Callable[[str], CachedInitiative | None]) -> None:
    """Write anew each breakdown and initiative's page that cites an erased memory, or whose ids no longer hold.

    `copy_of` gives an initiative's current memories, or None if the server has no such initiative.
    """
    for path in sorted(session.folder.path.glob("initiatives/*.md")):
        name = _PAGE_NAME.fullmatch(path.name)
        cited = {int(number) for number in _CITATION.findall(_text_of(path))}
        if not name or not cited:
            continue
        with session.warn_on_error("team", f"{path} was not checked for erased text."):
            copy = copy_of(name[1])
            gone = cited.difference(memory.id for memory in copy.memories) if copy else cited
            erased = [number for number in sorted(gone) if _is_erased(session, number)]
            if erased or session.server_went_back:
                _write_anew(session, path, copy, is_draft=bool(name[2]))
            if set(map(str, erased)).intersection(_CITATION.findall(_text_of(path))):
                _warn_of_file(session, path)


def name_files_with_text(session: TeamSession, erased: Sequence[wire.Memory]) -> None:
    """Warn of each page, and each saved version of the user's edits, that quotes an erased memory."""
    openings = []
    for memory in erased:
        lines = [_letters(line)[:_TELLING_LENGTH] for line in memory.text.splitlines()]
        openings += [line for line in lines if len(line) >= _SHORTEST_LINE]

    def quotes(text: str) -> bool:
        letters = _letters(text)
        return any(opening in letters for opening in openings)

    for path in sorted(session.folder.path.rglob("*.md")):
        if quotes(_users_text(path)):
            _warn_of_file(session, path)
    workspace = session.folder.workspace
    if not workspace.history.exists():
        return
    from engineer_brain.brain.history.store import HistoryStore

    history = HistoryStore(workspace)
    earliest = min(memory.created for memory in erased).replace(microsecond=0)
    for version in history.versions():
        if version.by_user and version.time >= earliest and quotes(decode_for_display(history.read(version))):
            message = f"Version {version.id}, which saved your edits to {version.path}, quotes an erased memory."
            session.warn("team", message, f"To be rid of it, and of all earlier versions, delete {workspace.history}.")


def _write_anew(session: TeamSession, path: Path, copy: CachedInitiative | None, *, is_draft: bool) -> None:
    """Replace our block in a page, unless the user has edited it."""
    block = pages.DRAFT_BLOCK if is_draft else pages.MEMORIES_BLOCK
    with session.folder.lock():
        page = TeamPage(session.folder.require_untracked(path))
        if block not in page.blocks or page.is_edited(block):
            return
        if copy is None or (is_draft and not copy.memories):
            pages.remove_our_text(session, path)
        elif is_draft:
            draft = pages.render_draft(session.templates, session.team, copy)
            page.write({block: draft.body}, draft.opening)
        else:
            pages.write_initiative_page(session, copy)


def _is_erased(session: TeamSession, memory_id: int) -> bool:
    try:
        return not session.call("history", wire.History, id=memory_id).memory.text
    except DeniedError as error:
        if error.code != "not_found":
            raise
        return False


def _warn_of_file(session: TeamSession, path: Path) -> None:
    message = f"You have edited {path}, so it was left as it is. It still quotes a memory that was erased."
    session.warn("team", message, "Take that text out, with its [#number], or delete the file.")


def _text_of(path: Path) -> str:
    try:
        return decode_for_display(read_bytes(path) or b"")
    except RefusedError:  # such as a folder
        return ""


def _users_text(path: Path) -> str:
    """Return a page without the blocks that are as we wrote them, or all of it if its markers are broken."""
    try:
        return TeamPage(path).user_text()
    except RefusedError:
        return _text_of(path)


def _letters(text: str) -> str:
    """Return the letters and digits of a text, which Markdown's escapes and line breaks leave as they are."""
    return "".join(re.findall(r"[^\W_]", unescape(text).casefold()))
