"""One repository of the workspace: its scan and line counts, from the index where it has them and else from git."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from engineer_brain.core.errors import InputError
from engineer_brain.core.records.activity import Commit
from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.git.config import MEND_CONFIG, Config, read_config, read_global_config, read_plain_configs
from engineer_brain.sources.git.conventions import conventions_for
from engineer_brain.sources.git.diffs import ShareDone, add_lines
from engineer_brain.sources.git.discovery import RepoLocation, find_repositories
from engineer_brain.sources.git.failures import START_FIX
from engineer_brain.sources.git.identity import UserIdentity
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.index.fingerprint import attributes_version, digest_of, facts_version, repo_state
from engineer_brain.sources.git.index.scans import ScanKey, load_scan, save_scan
from engineer_brain.sources.git.records import RepoScan, ScanRequest
from engineer_brain.sources.git.refs import Refs, read_refs
from engineer_brain.sources.git.repository import RepoReader
from engineer_brain.sources.git.runner import Git, GitError, StartError


@dataclass
class Clone:
    """A repository on this machine, and git in it."""

    location: RepoLocation
    git: Git
    known_config: Config | None = None
    """Its configuration, once that has been read."""

    @property
    def name(self) -> str:
        return self.location.name

    @property
    def config(self) -> Config:
        """All settings that apply in it. Raises `GitError` if git refuses the repository."""
        if self.known_config is None:
            self.known_config = read_config(self.git)
        return self.known_config

    @cached_property
    def state(self) -> str:
        """Its fingerprint when it was first asked for."""
        return repo_state(self.location, self.config)

    def read_refs(self, settings: Settings) -> Refs:
        """Return its branches and tags, as git alone knows them."""
        return read_refs(self.git, self.location, self.config, conventions_for(settings), jj_tips={})

    def files_at(self, commit: str) -> set[str]:
        """Return the paths that a commit holds, or none if git cannot list them."""
        listed = self.git.ask("ls-tree", "-r", "-z", "--name-only", commit) or b""
        return set(listed.decode(errors="replace").split("\0")[:-1])

    def stored_scan(self, index: Index, request: ScanRequest, identity: UserIdentity) -> RepoScan | None:
        """Return what `read` would, if the index has it."""
        if not index.is_used:
            return None
        return load_scan(index, self._scan_key(request, identity), request)

    def read(self, index: Index, request: ScanRequest, identity: UserIdentity, report: ShareDone) -> RepoScan:
        """Scan the repository through git, and keep the result for the next command."""
        is_partial = any(key.endswith((".promisor", ".partialclone")) for key in self.config)
        if is_partial and not self.location.checkouts:
            self.git.command += ["-c", "mailmap.blob="]  # or git would try to fetch it
        key = self._scan_key(request, identity) if index.is_writable else None
        scan, turns = RepoReader(self.git, self.location, self.config, request, identity, index, report).read()
        is_whole = not scan.unknown_paths and not scan.jj_failure
        # A ref may have moved while git was reading.
        if key and is_whole and repo_state(self.location, self.config) == key.state:
            save_scan(index, key, request, scan, turns)
        return scan

    def count_lines(self, index: Index, scan: RepoScan, commits: list[Commit], report: ShareDone) -> None:
        """Set the `lines` of `commits`, which are some of those in `scan`."""
        version = ""
        if index.is_used:
            paths = {path for commit in scan.commits for path in commit.paths or ()}
            attributes = attributes_version(self.location, self.config, paths)
            version = attributes + facts_version(self.location, self.config, scan.replacements)
        add_lines(self.git, commits, StoredFacts(index, self.name, "lines", version), report)

    def _scan_key(self, request: ScanRequest, identity: UserIdentity) -> ScanKey:
        zone = time.tzname, time.timezone, time.altzone
        is_whole_history = request.window.start == 0
        scope = request.branches, request.routine_of is None, request.label is None, is_whole_history
        # `authors` acts only through `identity`, and the first `update` writes it.
        settings = replace(request.settings, authors=())
        asked = digest_of(identity.shown, identity.likeness, settings, scope, zone)
        return ScanKey(self.name, self.state, asked)


def open_named_clones(root: Path, names: Collection[str], settings: Settings) -> list[Clone]:
    """Return the workspace's clones with these names. It is for use after a scan, which has given the warnings."""
    locations, _ = find_repositories(root, settings)
    _, clones = open_clones(root, [location for location in locations if location.name in names], settings)
    return clones


def open_clones(root: Path, locations: list[RepoLocation], settings: Settings) -> tuple[Config, list[Clone]]:
    """Return git's global configuration, and a `Clone` for each location."""
    git = Git(Path(root.anchor), settings.git_timeout)
    try:
        global_config = read_global_config(git)
        configs = read_plain_configs(git, global_config, locations)
    except StartError as error:
        raise InputError(f"{error}.", START_FIX) from error
    except GitError as error:
        raise InputError(f"git cannot read your configuration: {error}.", MEND_CONFIG) from error
    clones = [Clone(location, git.at(location.path), configs.get(location.name)) for location in locations]
    return global_config, clones
