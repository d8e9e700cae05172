"""Has the user's commits labelled as a request asks: as routine or not, and with their skills and areas."""

from functools import partial

from engineer_brain.core.records.activity import Commit
from engineer_brain.sources.git.diffs import add_paths
from engineer_brain.sources.git.graph import CommitPositions
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.log import CommitLog
from engineer_brain.sources.git.moves import follow_moves
from engineer_brain.sources.git.records import FactStore, RepoScan, ScanRequest
from engineer_brain.sources.git.runner import Git, GitError
from engineer_brain.sources.git.sample import sample_others


def add_routine_reasons(commits: list[Commit], request: ScanRequest, store: FactStore) -> None:
    """Set the `routine` of each commit that the user wrote and whose paths are known."""
    if not request.routine_of:
        return
    stored = _facts_of_subjects(request, store, "routine", None)
    known = stored.load_by_hash()
    new = {}
    for commit in commits:
        if commit.role == "author" and commit.paths is not None:
            commit.routine = known.get(commit.hash)
            if commit.routine is None:
                commit.routine = new[commit.hash] = request.routine_of(commit) or ""
    stored.save_by_hash(new)


def add_labels(
    scan: RepoScan,
    request: ScanRequest,
    store: FactStore,
    git: Git,
    log: CommitLog,
    positions: CommitPositions,
    default_tip: bytes | None,
) -> None:
    """Follow the files of the user's work to where they are now, and label it with its skills and areas."""
    own = [commit for commit in scan.commits if commit.role == "author"]
    if not request.label or not (own or scan.reviewed):
        return
    end = request.window.end
    others = sample_others(log, positions, own, end)
    add_paths(git, others.commits, store("others' paths", None), lambda _: None)
    if default_tip:
        try:
            follow_moves(git, own + scan.reviewed + others.commits, log.nodes, default_tip, end, store("moves", None))
        except GitError as error:  # a partial clone may lack the trees
            if error.timed_out:
                raise
    store_of_subjects = partial(_facts_of_subjects, request, store)
    scan.area_shares = request.label(scan.repo.name, own, scan.reviewed, others, store_of_subjects)


def _facts_of_subjects(request: ScanRequest, store: FactStore, kind: str, depends_on: object) -> StoredFacts:
    """Return facts that rest on commits' subjects, which the user's `merge_messages` may reword."""
    return store(kind, (request.settings.merge_messages, depends_on))
