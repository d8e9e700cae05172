"""Reads one repository through git."""

from functools import cache
from itertools import islice

from engineer_brain.core.clock import DAY
from engineer_brain.core.records.activity import Commit, Merge, Repo, Tag
from engineer_brain.core.settings.schema import matches_any_pattern
from engineer_brain.core.text.commit_messages import read_version
from engineer_brain.sources.git.agents import agent_alone, directed_agent, is_agent
from engineer_brain.sources.git.aliases import find_ties
from engineer_brain.sources.git.branches import BranchMeter
from engineer_brain.sources.git.config import Config, web_pages
from engineer_brain.sources.git.contributions import add_titles, brought_by_others, is_contribution
from engineer_brain.sources.git.conventions import conventions_for
from engineer_brain.sources.git.diffs import ShareDone, add_paths
from engineer_brain.sources.git.discovery import RepoLocation
from engineer_brain.sources.git.graph import first_holders
from engineer_brain.sources.git.identity import Signatures, UserIdentity, configured_people
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.index.fingerprint import digest_of, facts_version
from engineer_brain.sources.git.index.scans import Turns
from engineer_brain.sources.git.jj import read_jj_tips
from engineer_brain.sources.git.labelling import add_labels, add_routine_reasons
from engineer_brain.sources.git.log import CommitLog
from engineer_brain.sources.git.positioning import position_commits
from engineer_brain.sources.git.records import RepoScan, ScanRequest
from engineer_brain.sources.git.refs import Ref, read_refs
from engineer_brain.sources.git.releases import mark_first_releases
from engineer_brain.sources.git.reviewer import find_review_credits
from engineer_brain.sources.git.reviews import ReviewReader
from engineer_brain.sources.git.runner import Git, GitError

_LANDMARKS = 50
_DESCRIPTION_CHARACTERS = 1500
_LOG_SHARE = 0.6  # of the progress bar; the paths take the rest


class RepoReader:
    """Reads the history that a request covers, and places the user's commits in it."""

    def __init__(
        self,
        git: Git,
        location: RepoLocation,
        config: Config,
        request: ScanRequest,
        identity: UserIdentity,
        index: Index,
        report: ShareDone,
    ) -> None:
        self._git = git
        self._location = location
        self._config = config
        self._request = request
        self._report = report
        self._start = request.window.start
        self._end = request.window.end
        self._recent = request.recent
        self._is_whole_history = self._start == 0
        # A short window is quicker to read from git than to find among all that the index holds.
        self._index = index if self._is_whole_history else Index()
        self._conventions = conventions_for(request.settings)
        self._jj_failure: str | None = None
        self._refs = read_refs(git, location, config, self._conventions, self._jj_tips())
        self._sketches: set[str] = set()
        self._releases = [ref for ref in self._refs.tags if ref.time <= self._end and read_version(ref.name)]
        self._signatures = Signatures(git, identity, has_mailmap=self._has_mailmap())
        self._log = CommitLog(git, location.name, self._signatures)
        self._merges_in = cache(self._read_merges)

    def read(self) -> tuple[RepoScan, Turns]:
        """Return what the repository holds, and the moments at which another window would give another result."""
        log, refs = self._log, self._refs
        self._read_from(self._start)
        # Whether an older commit on a live branch was squashed shows only in the default branch's history since.
        # So does whether a reviewed commit on a release line is a copy.
        reviews = self._review_reader()
        floor = min([self._start, *self._live_commit_times(), *reviews.release_line_times()])
        if floor < self._start:
            self._read_from(floor)
            reviews = self._review_reader()
        log.credit_co_authors()

        pages = web_pages(self._config)
        scan = self._describe(pages)
        scan.commits = self._user_commits()
        scan.merged = self._merged_for_others(scan.commits)
        reviews.add_to(scan)
        if pages:
            pushed = first_holders(log.nodes, refs.remote)
            for commit in scan.commits + scan.merged:
                commit.pushed = commit.hash.encode() in pushed
        lookalikes = self._landed_lookalikes()
        self._add_paths(scan, lookalikes, floor)
        add_routine_reasons(scan.commits, self._request, self._stored)
        add_labels(scan, self._request, self._stored, self._git, log, self._positions, refs.default_tip)
        unlanded = [commit for commit in scan.commits if commit.role == "author" and not commit.landed]
        scan.ties = find_ties(lookalikes, unlanded, self._signatures.identity)
        scan.next_commit = self._next_commit()
        project_names = {name.rpartition("/")[2].casefold() for name in (scan.repo.name, *pages)}
        mark_first_releases(scan.commits + scan.merged, self._releases, log.nodes, project_names)
        scan.tags = [self._tag(ref, scan) for ref in self._releases if ref.time >= self._start]
        meter = BranchMeter(
            self._git, scan.repo.name, refs, log.nodes, self._positions, self._end, self._recent, self._sketches
        )
        live = [ref for ref in refs.branches if self._is_live(ref)]
        scan.branches = meter.measure(live, is_whole_history=self._is_whole_history)
        return scan, self._turns(meter)

    def _describe(self, pages: list[str]) -> RepoScan:
        """Return a scan with what is known of the repository as a whole, and no commits yet."""
        nodes, name = self._log.nodes, self._location.name
        mine, others = self._log.count_authors()
        repo = Repo(
            name,
            personal=matches_any_pattern(name, self._request.settings.personal_repos),
            web_url=pages[0] if pages else None,
            commits_read=sum(len(node.parents) < 2 and node.authored <= self._end for node in nodes.values()),
            path=self._location.path,
            most_by_another=max((count for person, count in others.items() if "[bot]" not in person.name), default=0),
        )
        scan = RepoScan(
            repo, mine=mine, others=others, replacements=list(self._refs.replacements), jj_failure=self._jj_failure
        )
        for hash, position in self._positions.by_hash.items():
            if not position.lands:
                scan.unlanded[hash.decode()] = tuple(map(bytes.decode, nodes[hash].parents))
        scan.tip_trees = {ref.commit.decode(): ref.tree for ref in self._refs.branches if ref.tree}
        scan.landmarks = [page.casefold() for page in pages]
        scan.landmarks += [hash.decode() for hash in islice(self._positions.by_hash, _LANDMARKS)]
        return scan

    def _has_mailmap(self) -> bool:
        if "mailmap.file" in self._config or "mailmap.blob" in self._config or not self._location.checkouts:
            return True
        return (self._location.path / ".mailmap").is_file()

    def _stored(self, kind: str, depends_on: object = None) -> StoredFacts:
        version = ""
        if self._index.is_used:
            version = digest_of(facts_version(self._location, self._config, self._refs.replacements), depends_on)
        return StoredFacts(self._index, self._location.name, kind, version)

    def _jj_tips(self) -> dict[bytes, list[str]]:
        if self._location.jj_root:
            try:
                return read_jj_tips(self._location.jj_root, self._git.timeout)
            except GitError as error:
                self._jj_failure = str(error)
        return {}

    def _read_merges(self, hash: bytes) -> list[Merge]:
        commit = self._log.parse(self._log.merges[hash])
        merges = self._conventions.merges_in(commit)
        if len(merges) == 1 and merges[0].number:
            description = commit.body.removeprefix(merges[0].title or "").strip()
            return [merges[0]._replace(description=description[:_DESCRIPTION_CHARACTERS])]
        return merges

    def _is_live(self, ref: Ref) -> bool:
        """Return whether a branch is read however old its commits are."""
        return ref.time >= self._recent or ref.current or (self._request.branches and ref.kind == "local")

    def _read_from(self, floor: int) -> None:
        """Read every line of history back to the moment `floor`, and give each commit its position."""
        log, refs = self._log, self._refs
        tips = {ref.commit for ref in refs.default[:1]}
        for ref in refs.all:
            if ref.time >= floor or (ref.kind != "tag" and self._is_live(ref)):
                tips.add(ref.commit)
        if self._is_whole_history:
            batches = log.read_all(tips, self._stored("log"))
        else:
            batches = log.read_since(floor, tips, refs.default_tip)
        first = max(floor, min((ref.time for ref in refs.all), default=0))
        span = max(self._end - first, 3650 * DAY)
        for _ in batches:
            reached = next(reversed(log.nodes.values())).committed if log.nodes else self._end
            self._report(_LOG_SHARE * min(1, max(0, self._end - reached) / span))
        self._positions, sketches = position_commits(log.nodes, refs, self._releases, self._signatures, self._merges_in)
        self._sketches |= sketches
        log.keep_only(self._positions.by_hash)
        log.credits.look_up()

    def _live_commit_times(self) -> list[int]:
        """Return when the user wrote each unlanded commit on a live branch."""
        live = {ref.name for ref in self._refs.branches if self._is_live(ref)}
        times = []
        for hash, commit in self._log.commits.items():
            position = self._positions.by_hash[hash]
            if not position.lands and position.branch in live and commit.role == "author":
                times.append(commit.authored)
        return times

    def _review_reader(self) -> ReviewReader:
        """Return a reader of the user's reviews in what has been read so far."""
        log, refs, conventions = self._log, self._refs, self._conventions
        configured = configured_people([self._config])
        credits = find_review_credits(log, self._signatures, conventions, configured, refs.default_tip)
        window = self._request.window
        return ReviewReader(log, self._positions, conventions, self._place, refs.is_long_lived, credits, window)

    def _user_commits(self) -> list[Commit]:
        """Return the user's commits, the last committed first. The order in which they were read plays no part."""
        commits = []
        for hash in self._positions.by_hash:
            commit = self._log.commits.get(hash)
            if commit and commit.authored <= self._end and not self._conventions.is_from_tool(commit):
                self._place(commit, hash)
                self._conventions.retitle_squash(commit)
                if commit.role == "co_author":
                    commit.agent = directed_agent(commit, self._signatures, self._conventions)
                elif commit.role == "committer" and commit.on_default:
                    commit.agent = agent_alone([commit])
                commits.append(commit)
        commits.sort(key=lambda commit: -commit.committed)
        # Only a commit that has not landed can be an old version, and only a later one can replace it.
        oldest = min((commit.authored for commit in commits if not commit.landed), default=self._end)
        for commit in commits:
            if commit.committed >= oldest:
                commit.change_id = self._conventions.change_id(commit)
        return commits

    def _landed_lookalikes(self) -> list[Commit]:
        commits = []
        for hash, record in sorted(self._log.lookalikes.items()):
            commit = self._log.parse(record)
            self._place(commit, hash)
            if commit.landed:
                self._conventions.retitle_squash(commit)
                commits.append(commit)
        return commits

    def _next_commit(self) -> tuple[int, str] | None:
        later = []
        for commit in self._log.commits.values():
            if commit.role == "author" and commit.authored > self._end:
                later.append((commit.authored, commit.hash))
        return min(later, default=None)

    def _place(self, commit: Commit, hash: bytes) -> None:
        """Set where a commit stands: its branch, its merge, and when it landed."""
        position = self._positions.by_hash[hash]
        commit.landed_at = self._positions.landed_at(hash, self._end)
        if commit.landed_at is not None:
            commit.on_default = position.branch is None
            commit.branch = position.branch
            commit.merge = position.merge
        elif position.merge:  # a merge that is later than this run can still tell which commits go together
            commit.branch = position.merge.branch or None
            commit.merge = position.merge._replace(title=None, number=None)
        else:
            commit.branch = position.branch or None

    def _merged_for_others(self, commits: list[Commit]) -> list[Commit]:
        """Return the user's merges, within the window, of work that holds no commit of theirs."""
        brought = brought_by_others(self._log, self._positions, commits)
        merges = []
        for merge in sorted(brought, key=lambda merge: (merge.hash, merge.number or 0)):
            hash = merge.hash.encode()
            commit = self._log.parse(self._log.merges[hash])
            self._place(commit, hash)
            if commit.role != "author" or not commit.landed or not commit.is_current(self._start):
                continue
            if is_contribution(merge, commit.subject, self._refs.is_long_lived):
                commit.merge = merge
                if all(is_agent(self._log.nodes[each].author) for each in brought[merge]):
                    commit.agent = agent_alone(list(self._log.read_again(brought[merge]).values()))
                merges.append(commit)
        add_titles(self._log, merges, brought)
        return merges

    def _add_paths(self, scan: RepoScan, lookalikes: list[Commit], floor: int) -> None:
        shallow = self._location.git_dir / "shallow"
        boundary = set(shallow.read_text("ascii", "replace").split()) if shallow.is_file() else set()
        for hash in boundary:
            node = self._log.nodes.get(hash.encode())
            if node and node.committed >= self._start:
                scan.cut_short = True
        wanted = []
        for commit in scan.commits:
            # At a shallow clone's boundary, every file looks added.
            if (
                (commit.role != "committer" or commit.agent)
                and commit.hash not in boundary
                and commit.is_current(floor)
            ):
                wanted.append(commit)

        def report(done: float) -> None:
            self._report(_LOG_SHARE + (1 - _LOG_SHARE) * done)

        oldest_unlanded = min((commit.authored for commit in wanted if not commit.landed), default=self._end)
        possible_squashes = [commit for commit in lookalikes if commit.committed >= oldest_unlanded]
        evidence = []
        if self._request.routine_of:  # only expertise asks where the user reviewed
            evidence = [commit for commit in scan.reviewed if commit.hash not in boundary]
        add_paths(self._git, wanted + scan.merged + possible_squashes + evidence, self._stored("paths"), report)
        for commit in evidence:
            commit.blobs = ()
        scan.unknown_paths = sum(commit.paths is None for commit in wanted + scan.merged)

    def _tag(self, ref: Ref, scan: RepoScan) -> Tag:
        is_mine = ref.tagger is not None and (self._signatures.identity.matches(ref.tagger) or ref.tagger in scan.mine)
        return Tag(scan.repo.name, ref.name, ref.commit.decode(), ref.time, is_mine)

    def _turns(self, meter: BranchMeter) -> Turns:
        ref_times = [ref.time for ref in self._refs.all]
        times = [*ref_times, *meter.commit_times]
        for node in self._log.nodes.values():
            times += (node.authored, node.committed)
        return Turns(window=times, recent=[*ref_times, *meter.last_commits])
