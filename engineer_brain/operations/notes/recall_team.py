"""The memories of the user's team, from the workspace's copies. The server is never asked."""

from collections.abc import Iterator
from contextlib import suppress

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import TEAM_FOLDER
from engineer_brain.notes.recall.documents import KIND_HINTS, with_origin
from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.search.document import Document
from engineer_brain.search.period import day_moment


def follow_team(indexing: Indexing) -> None:
    """Index the copies that changed. Those of a team that the user has left, or was taken out of, leave the index."""
    stamps: dict[str, str] = {}
    try:
        if (indexing.workspace.root / TEAM_FOLDER).is_dir():
            stamps = _stamps(indexing)
    except RefusedError as error:
        indexing.warnings.append(Notice("team", f"The team's memories were not searched. {error.message}", error.fix))
    indexing.follow("team", stamps, lambda key: _documents(indexing, key), erase=True)


def _stamps(indexing: Indexing) -> dict[str, str]:
    """Return a stamp for each initiative that has a copy. A copy is replaced whole, so its inode changes too."""
    from engineer_brain.team.client.folder import TeamFolder
    from engineer_brain.team.client.memberships import load_memberships

    folder = TeamFolder(indexing.workspace)
    team_id = folder.read_state().team_id
    if not any(each.team_id == team_id and not each.refused for each in load_memberships()):
        return {}
    stamps = {}
    for file in folder.path.glob("cache/*.json"):
        with suppress(OSError):
            info = file.stat()
            stamps[file.stem] = f"{team_id} {info.st_ino} {info.st_size} {info.st_mtime_ns}"
    return stamps


def _documents(indexing: Indexing, key: str) -> Iterator[Document]:
    from engineer_brain.team.client.cache import read_copy
    from engineer_brain.team.client.folder import TeamFolder
    from engineer_brain.team.client.memberships import load_memberships

    folder = TeamFolder(indexing.workspace)
    copy = read_copy(folder, folder.read_state().team_id, key)
    if not copy:
        raise RefusedError(f"The copy of the team's {key} cannot be read.", "Run `engineer-brain update`.")
    teams = {membership.team_id: membership.team for membership in load_memberships()}
    for memory in copy.memories:
        if memory.forgotten:
            continue
        text = mask_secrets(memory.text)
        day = memory.updated.astimezone().date()
        document = Document(
            title=shorten(text, 80),
            text=text,
            kind=memory.kind,
            hints=mask_secrets(f"{key} {copy.initiative.title} {memory.author} {KIND_HINTS.get(memory.kind, '')}"),
            moment=day_moment(day),
            created=day_moment(memory.created.astimezone().date()),
            details={"path": f"{key}#{memory.id}", "status": "active", "date": str(day), "source": memory.author},
        )
        yield with_origin(document, teams.get(copy.team_id, "team"), within=key)
