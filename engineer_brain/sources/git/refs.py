"""A repository's branches and tags, and which of them work lands on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from engineer_brain.core.text.masking import mask_each
from engineer_brain.sources.git.config import Config
from engineer_brain.sources.git.conventions import Conventions
from engineer_brain.sources.git.discovery import RepoLocation
from engineer_brain.sources.git.identity import Person
from engineer_brain.sources.git.runner import Git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


class _RefLine(NamedTuple):
    """One line of `for-each-ref`, with a field for each of `_ATOMS`. The target is what an annotated tag names."""

    full_name: str
    hash: str
    type: str
    target_hash: str
    target_type: str
    tree: str
    authored: str
    committed: str
    target_committed: str
    tagged: str
    tagger_name: str
    tagger_email: str
    symref: str
    upstream: str
    head_mark: str


_ATOMS = (
    "refname objectname objecttype *objectname *objecttype tree authordate:unix committerdate:unix "
    "*committerdate:unix taggerdate:unix taggername taggeremail symref upstream HEAD"
)
_FORMAT = "%00".join(f"%({atom})" for atom in _ATOMS.split())


class Ref(NamedTuple):
    """A branch, a tag, or a worktree's detached HEAD."""

    kind: Literal["local", "remote", "tag", "detached"]
    name: str
    """Without its remote."""
    commit: bytes
    time: int
    """When its commit was made or, for an annotated tag, when the tag was."""
    tree: str = ""
    current: bool = False
    upstream_gone: bool = False
    tagger: Person | None = None


@dataclass(frozen=True)
class Refs:
    """All refs of one repository."""

    all: list[Ref]
    default_name: str
    conventions: Conventions
    replacements: tuple[str, ...] = ()
    """The `refs/replace` entries, each of which makes git show one commit as another."""

    @cached_property
    def default(self) -> list[Ref]:
        """The default branch here and on each remote, newest first."""
        copies = [ref for ref in self.all if ref.name == self.default_name and ref.kind != "tag"]
        return sorted(copies, key=lambda ref: -ref.time)

    @property
    def default_tip(self) -> bytes | None:
        return self.default[0].commit if self.default else None

    @property
    def default_or_current(self) -> Ref | None:
        """The newest copy of the default branch or, where there is none, what is checked out."""
        tips = self.default or [ref for ref in self.all if ref.current]
        return tips[0] if tips else None

    @cached_property
    def tags(self) -> list[Ref]:
        return [ref for ref in self.all if ref.kind == "tag"]

    @cached_property
    def branches(self) -> list[Ref]:
        """Every branch but the default one."""
        return [ref for ref in self.all if ref.kind != "tag" and ref.name != self.default_name]

    @cached_property
    def remote(self) -> list[Ref]:
        return [ref for ref in self.all if ref.kind == "remote"]

    @cached_property
    def shared(self) -> list[Ref]:
        """The other branches that work lands on. Where there is a remote, its copy is what counts."""
        kind = "remote" if self.remote else "local"
        return [ref for ref in self.branches if ref.kind == kind and self.is_long_lived(ref.name)]

    def is_long_lived(self, name: str) -> bool:
        return name == self.default_name or self.conventions.branch_kind(name) in ("long_lived", "version")


def read_refs(
    git: Git, location: RepoLocation, config: Config, conventions: Conventions, jj_tips: dict[bytes, list[str]]
) -> Refs:
    """Return the refs that lead to people's commits, and choose the default branch."""
    output = git.run("for-each-ref", f"--format={_FORMAT}", "refs/heads", "refs/remotes", "refs/tags", "refs/replace")
    lines = [_RefLine(*line.split("\0")) for line in output.decode(errors="replace").split("\n") if line]
    full_names = {line.full_name for line in lines}
    refs: list[Ref] = []
    remote_heads: dict[str, str] = {}
    replacements = []
    for line in lines:
        _, namespace, name = line.full_name.split("/", 2)
        remote, _, branch = name.partition("/")
        if namespace == "replace":
            replacements.append(f"{name} {line.hash}")
        elif line.symref:
            if namespace == "remotes" and branch == "HEAD":
                remote_heads[remote] = line.symref.removeprefix(f"refs/remotes/{remote}/")
        elif "commit" in (line.type, line.target_type):
            refs.append(_ref_of(line, full_names))
    refs = _with_worktrees(git, location, refs)
    if jj_tips:
        refs = _with_jj_tips(git, refs, jj_tips)
    refs = _with_masked_names(refs)
    tools = {ref.name for ref in refs if ref.kind != "tag" and conventions.branch_kind(ref.name) == "tool"}
    # A site that is written by hand may have `gh-pages` as its default branch.
    default_name = _default_name(refs, tools, remote_heads, config, is_bare=not location.checkouts)
    refs = [ref for ref in refs if ref.kind == "tag" or ref.name == default_name or ref.name not in tools]
    return Refs(refs, default_name, conventions, tuple(replacements))


def _ref_of(line: _RefLine, full_names: set[str]) -> Ref:
    _, namespace, name = line.full_name.split("/", 2)
    commit = (line.target_hash or line.hash).encode()
    times = (line.authored, line.committed, line.target_committed, line.tagged)
    latest = max((int(time) for time in times if time.isdigit()), default=0)
    if namespace == "tags":
        tagger = Person.parse(line.tagger_name + line.tagger_email) if line.tagger_email else None
        return Ref("tag", name, commit, latest, tagger=tagger)
    if namespace == "remotes":
        return Ref("remote", name.partition("/")[2] or name, commit, latest, line.tree)
    upstream_gone = bool(line.upstream) and line.upstream not in full_names
    return Ref("local", name, commit, latest, line.tree, line.head_mark == "*", upstream_gone)


def _with_worktrees(git: Git, location: RepoLocation, refs: list[Ref]) -> list[Ref]:
    """Add the commits that only a detached HEAD holds, and mark each worktree's branch as current."""
    if any(ref.current for ref in refs) and not (location.git_dir / "worktrees").exists():
        return refs
    checked_out = set()
    detached = []
    for worktree in git.run("worktree", "list", "--porcelain", "-z").split(b"\0\0"):
        lines = worktree.split(b"\0")
        for line in lines:
            label, _, value = line.partition(b" ")
            if label == b"branch":
                checked_out.add(value.decode(errors="replace").removeprefix("refs/heads/"))
            elif label == b"HEAD" and b"detached" in lines and value.strip(b"0"):
                detached.append(Ref("detached", "", value, 0, current=True))
    marked = []
    for ref in refs:
        if ref.kind == "local" and ref.name in checked_out:
            ref = ref._replace(current=True)
        marked.append(ref)
    return marked + detached


def _with_jj_tips(git: Git, refs: list[Ref], tips: dict[bytes, list[str]]) -> list[Ref]:
    """Add jj's bookmarks as local branches, in place of git's older copies, and its other heads without a name."""
    known = {ref.commit for ref in refs}
    current = {ref.name for ref in refs if ref.current}
    added = []
    stdin = b"\n".join(tips) + b"\n"
    for line in git.run(
        "rev-list", "--no-walk", "--no-commit-header", "--format=%H %T %ct", "--stdin", stdin=stdin
    ).splitlines():
        commit, tree, time = line.split()
        for name in tips[commit]:
            added.append(Ref("local", name, commit, int(time), tree.decode(), name in current))
        if not tips[commit] and commit not in known:
            added.append(Ref("detached", "", commit, int(time), tree.decode()))
    bookmarks = {ref.name for ref in added}
    return [ref for ref in refs if ref.kind != "local" or ref.name not in bookmarks] + added


def _with_masked_names(refs: list[Ref]) -> list[Ref]:
    """Mask the secrets in the refs' names. git is only ever given their commits."""
    names = [ref.name.encode(errors="replace") for ref in refs]
    masked = mask_each(names)
    if masked == names:
        return refs
    return [ref._replace(name=name.decode()) for ref, name in zip(refs, masked, strict=True)]


def _default_name(
    refs: list[Ref], tools: set[str], remote_heads: dict[str, str], config: Config, *, is_bare: bool
) -> str:
    """Return the default branch's name. It is empty where there is nothing but a detached HEAD, as CI leaves one."""
    branches = [ref.name for ref in refs if ref.kind in ("local", "remote")]
    current = [ref.name for ref in refs if ref.current]
    candidates = [remote_heads.get("upstream"), remote_heads.get("origin"), *remote_heads.values()]
    if is_bare:
        candidates += current
    candidates += [*_USUAL_DEFAULTS, config.get("init.defaultbranch")]
    candidates += sorted([*current, *branches], key=lambda name: name in tools)
    for name in candidates:
        if name and name in branches:
            return name
    return ""
