"""The order in which a repository's branches and releases claim its commits."""

from collections.abc import Callable

from engineer_brain.core.records.activity import Merge
from engineer_brain.sources.git.graph import MAIN_LINE, CommitPosition, CommitPositions, Nodes, ancestors
from engineer_brain.sources.git.identity import Signatures
from engineer_brain.sources.git.refs import Ref, Refs


def position_commits(
    nodes: Nodes, refs: Refs, releases: list[Ref], signatures: Signatures, merges_in: Callable[[bytes], list[Merge]]
) -> tuple[CommitPositions, set[str]]:
    """Return where each commit stands, and the names of the branches that only look like release lines.

    The default branch claims first, then the shared branches, the releases, and last all other branches and tags.
    """
    positions = CommitPositions(nodes, merges_in, refs.is_long_lived)
    released = {release.commit for release in releases}

    def is_sketch(ref: Ref) -> bool:
        """Return whether a branch with a name such as `v3` is the user's own draft, and no release line.

        A release line has other people's commits or a release of its own. Once pushed, a name such as `3.9` is enough.
        """
        if refs.conventions.branch_kind(ref.name) != "version" or (ref.kind == "remote" and "." in ref.name):
            return False
        own = ancestors(nodes, ref.commit, positions.by_hash)
        return released.isdisjoint(own) and all(signatures.is_user(nodes[hash].author) for hash in own)

    sketches = set()
    for ref in refs.default:
        positions.claim(ref.commit, MAIN_LINE)
    for ref in _oldest_first(refs.shared):
        if is_sketch(ref):
            sketches.add(ref.name)
        else:
            positions.claim(ref.commit, CommitPosition(ref.name, lands=True))
    for ref in _oldest_first(releases):
        positions.claim(ref.commit, CommitPosition(ref.name, lands=True))
    # The oldest tip first, so that a branch stacked on another holds only its own commits.
    for ref in sorted(refs.branches + refs.tags, key=lambda ref: (ref.kind in ("tag", "detached"), ref.time)):
        positions.claim(ref.commit, CommitPosition(ref.name, lands=False))
    return positions, sketches


def _oldest_first(refs: list[Ref]) -> list[Ref]:
    return sorted(refs, key=lambda ref: ref.time)
