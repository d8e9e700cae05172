"""Brings the search index in step with the user's commits. A repository is read again only when it has changed."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from datetime import UTC, datetime
from typing import Any

from engineer_brain.core.clock import Window
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.progress import Progress
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.recall.documents import COMMITS, commit_document
from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.search.document import Document
from engineer_brain.search.index import SearchIndex
from engineer_brain.sources.git.clone import Clone, open_clones
from engineer_brain.sources.git.config import NAME_YOURSELF, web_pages
from engineer_brain.sources.git.discovery import find_repositories
from engineer_brain.sources.git.identity import UserIdentity, configured_people
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.index.fingerprint import digest_of, repo_state
from engineer_brain.sources.git.records import ScanRequest
from engineer_brain.sources.git.runner import GitError
from engineer_brain.sources.git.scanner import scan_workspace

RETRY_SECONDS = 300
"""How long a repository that failed is left alone. It may have taken long to fail."""
_TOPIC = "repositories"
_ALL_TIME = Window.all_time(datetime(2200, 1, 1, tzinfo=UTC))  # `--as-of` applies when searching
_NOBODY = Notice("git", "git has no user.email, so your commits were not searched.", NAME_YOURSELF)


@dataclass
class _IndexedRepo:
    """What the search index remembers of one repository."""

    state: str
    addresses: list[str]
    """The user's, by its configuration."""
    landmarks: list[str]
    """The first commits and remotes, which it shares with its other clones."""
    read_as: str = ""
    """A digest of who the user was, and of the settings, when it was last read."""
    failed_at: float | None = None
    warnings: list[Sequence[Any]] = field(default_factory=list)

    @property
    def is_due_for_retry(self) -> bool:
        return self.failed_at is not None and not 0 <= time.time() - self.failed_at < RETRY_SECONDS


def follow_commits(indexing: Indexing) -> None:
    """Index the commits of each repository that has changed. Whatever is wrong with git becomes a warning."""
    index = indexing.index
    root = indexing.workspace.root
    settings = indexing.settings
    locations, warnings = find_repositories(root, settings)
    indexing.warnings += warnings
    try:
        clones = open_clones(root, locations, settings)[1] if locations else []
        before = {name: _IndexedRepo(**stored) for name, stored in index.state(_TOPIC).items()}
        now = {clone.name: _look_at(clone, before.get(clone.name), settings) for clone in clones}
        addresses = [address for repo in now.values() for address in repo.addresses]
        identity = UserIdentity.of(indexing.authors or [*addresses, *settings.authors])
        _reindex(index, indexing.workspace, settings, identity, before, now, indexing.progress)
    except InputError as error:
        indexing.warnings.append(Notice("git", f"New commits were not searched. {error.message}", error.fix))
        return
    if now and not identity:
        indexing.warnings.append(_NOBODY)
        return
    for repo in now.values():
        indexing.warnings += [Notice(*stored) for stored in repo.warnings]


def _look_at(clone: Clone, known: _IndexedRepo | None, settings: Settings) -> _IndexedRepo:
    """Return `known` if the repository stands as it did, else a new record. What is wrong with it, the scan reports."""
    try:
        config = clone.config
    except GitError:
        config = {}
    state = digest_of(repo_state(clone.location, config), settings.git_timeout)
    if known and known.state == state and not known.is_due_for_retry:
        return known
    try:
        first_commits = clone.git.ask("rev-list", "--max-parents=0", "--branches", "--remotes") or b""
    except GitError:
        return _IndexedRepo(state, [], [])
    addresses = [person.email for person in configured_people([config])]
    pages = [page.casefold() for page in web_pages(config)]
    return _IndexedRepo(state, addresses, first_commits.decode().split() + pages)


def _reindex(
    index: SearchIndex,
    workspace: Workspace,
    settings: Settings,
    identity: UserIdentity,
    before: dict[str, _IndexedRepo],
    now: dict[str, _IndexedRepo],
    progress: Progress,
) -> None:
    for name in before.keys() - now.keys():
        index.replace(COMMITS, name, ())
        index.set_state(_TOPIC, name, None)
    shapes = settings.tool_branches, settings.tool_messages, settings.merge_messages
    read_as = digest_of(sorted(identity.words), settings.personal_repos, settings.long_lived_branches, shapes)
    changed = _with_their_clones({name for name, repo in now.items() if repo.read_as != read_as}, before, now)
    if not changed:
        return
    activity = Activity(_ALL_TIME)
    if identity:
        request = ScanRequest(_ALL_TIME, settings, branches=False, uncommitted=False, only=changed)
        activity = scan_workspace(workspace.root, request, identity, Index(workspace, "write"), progress)
    documents: dict[str, list[Document]] = defaultdict(list)
    for commit in reversed(activity.commits):
        documents[commit.repo].append(commit_document(commit))
    for name in sorted(changed):
        repo = now[name]
        has_failed = name in activity.unchecked and name not in activity.repos
        was_another_user = name in before and before[name].read_as != read_as
        if not has_failed or was_another_user:
            index.replace(COMMITS, name, documents[name])
        repo.read_as = read_as
        repo.failed_at = time.time() if has_failed else None
        repo.warnings = [astuple(notice) for notice in activity.warnings if _leaves_out(notice, name)]
        index.set_state(_TOPIC, name, asdict(repo))


def _with_their_clones(changed: set[str], before: dict[str, _IndexedRepo], now: dict[str, _IndexedRepo]) -> set[str]:
    """Add the clones of each repository that has changed or gone. Work counts once, so it may move between them."""
    landmarks: set[str] = set()
    for name, repo in [*before.items(), *now.items()]:
        if name in changed or name not in now:
            landmarks.update(repo.landmarks)
    return changed | {name for name, repo in now.items() if landmarks.intersection(repo.landmarks)}


def _leaves_out(notice: Notice, repo: str) -> bool:
    """Return whether `notice` says that some of `repo` went unread. Mere advice would be repeated on every search."""
    return notice.code == "repo_unchecked" and notice.repo == repo
