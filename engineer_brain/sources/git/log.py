"""Reads a stretch of history: the shape of all of it, and the whole of the commits that concern the user."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from engineer_brain.core.records.activity import Commit, Role
from engineer_brain.core.text.masking import mask_each
from engineer_brain.sources.git.identity import Person, Signatures
from engineer_brain.sources.git.index.facts import StoredFacts
from engineer_brain.sources.git.runner import Git
from engineer_brain.sources.git.trailers import Credits

OLD_IN_A_ROW = 20
"""How far past the window we read. git's own --since stops at the first old commit, which one wrong clock can be."""
_FORMAT = "%H,%at,%ct,%P%n%an <%ae>%n%cn <%ce>%n%T %ad%n%B%x00"
_REV_LIST = ("rev-list", "--no-commit-header", "--encoding=UTF-8", "--date=raw", f"--format={_FORMAT}")
_END = b"\0\n"
_STORED_BATCHES_AT_ONCE = 16  # each addition may start git, for the mailmap
_LAST_MOMENT = 32_503_680_000  # the year 3000

Record = list[bytes]
"""One commit as `_FORMAT` prints it, split into its first three lines and the rest."""


class CommitNode(NamedTuple):
    """What is kept of every commit, whoever wrote it."""

    parents: tuple[bytes, ...]
    authored: int
    committed: int
    author: Person


class CommitLog:
    """The commits read so far. Hashes stay bytes, and other people's messages are dropped, to keep it small."""

    def __init__(self, git: Git, repo: str, signatures: Signatures) -> None:
        self.nodes: dict[bytes, CommitNode] = {}
        self.commits: dict[bytes, Commit] = {}
        """Those that the user wrote, co-wrote or committed, merges aside."""
        self.merges: dict[bytes, Record] = {}
        """Everyone's, to be parsed when one is needed."""
        self.lookalikes: dict[bytes, Record] = {}
        """Those whose author looks like the user, merges aside."""
        self.credits = Credits(signatures)
        """The trailers of other people's commits, and of all merges."""
        self._git = git
        self._repo = repo
        self._signatures = signatures

    def read_since(self, floor: int, tips: set[bytes], default: bytes | None) -> Iterator[bytes]:
        """Read as `read` does, but not what the `default` branch held well before the moment `floor`."""
        base = self._read_mainline(default, floor) if default and floor else None
        if self.merges or not tips <= self.nodes.keys():
            yield from self.read(tips, [base] if base else [])

    def _read_mainline(self, tip: bytes, floor: int) -> bytes | None:
        """Follow first parents to well before `floor`. Return the commit below which all is older, if there is one."""
        old: list[bytes] = []
        commit = tip
        count = 2 * OLD_IN_A_ROW
        while True:
            if commit not in self.nodes:
                self._add(self._list_commits("--first-parent", f"--max-count={count}", commit.decode(), "--"))
                count = min(count * 4, 10_000)
            node = self.nodes[commit]
            if max(node.authored, node.committed) < floor:
                old.append(commit)
            else:
                old.clear()
            if len(old) == OLD_IN_A_ROW or not node.parents:
                return old[0] if old else None
            commit = node.parents[0]

    def read(self, tips: Iterable[bytes], excluded: Iterable[bytes]) -> Iterator[bytes]:
        """Read all that `tips` hold and `excluded` do not, and yield each batch of git's output once it is in."""
        revisions = [*sorted(tips), *(b"^" + commit for commit in excluded)]
        stdin = b"\n".join(revisions) + b"\n"
        for output in self._git.stream(*_REV_LIST, "--ignore-missing", "--stdin", stdin=stdin, separator=_END):
            batch = _masked(output)
            self._add(batch)
            yield batch

    def read_all(self, tips: set[bytes], stored: StoredFacts) -> Iterator[bytes]:
        """Read the whole history as `read` does, asking git only for the commits that the index lacks.

        The index may also hold commits that no ref leads to any more: see `keep_only`.
        """
        for batch in _joined(stored.load(), _STORED_BATCHES_AT_ONCE):
            self._add(batch)
        parents = {parent for node in self.nodes.values() for parent in node.parents}
        heads = self.nodes.keys() - parents
        if not parents <= self.nodes.keys():  # a part is missing, so what a head holds is not known
            heads = set()
        elif tips <= self.nodes.keys():
            return
        for batch in self.read(tips, heads):
            stored.add(batch)
            yield batch
        stored.save()

    def keep_only(self, hashes: Collection[bytes]) -> None:
        """Forget every other commit."""
        if len(hashes) == len(self.nodes):
            return
        for hash in self.nodes.keys() - hashes:
            for table in (self.nodes, self.commits, self.merges, self.lookalikes):
                table.pop(hash, None)

    def _list_commits(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return _masked(self._git.run(*_REV_LIST, *arguments, stdin=stdin))

    def _add(self, batch: bytes) -> None:
        records = self._split(batch)
        nodes, people, users = self.nodes, self._signatures.people, self._signatures.users
        for record in records:
            head, author, committer, rest = record
            hash, authored, committed, parent_list = head.split(b",")
            if hash in nodes:
                continue
            parents = tuple(parent_list.split())
            commit_time = int(committed or 0)
            author_time = commit_time if authored in (committed, b"") else int(authored)
            nodes[hash] = CommitNode(parents, author_time, commit_time, people[author])
            if len(parents) > 1 or author not in users:
                self.credits.add(hash, rest)
            if len(parents) > 1:
                self.merges[hash] = record
                continue
            if author in users or committer in users:
                self.commits[hash] = self.parse(record)
            if author in self._signatures.lookalikes:
                self.lookalikes[hash] = record

    def _split(self, batch: bytes) -> list[Record]:
        """Split git's output into records, and look up the people in them."""
        records = [record.split(b"\n", 3) for record in batch.split(_END)[:-1]]
        self._signatures.look_up({record[1] for record in records} | {record[2] for record in records})
        return records

    def credit_co_authors(self) -> None:
        """Add the commits whose trailers name the user as a co-author. Call it after `credits.look_up`."""
        hashes = (self.credits.co_authored() & self.nodes.keys()) - self.merges.keys()
        for hash, commit in self.read_again(sorted(hashes)).items():
            commit.role = "co_author"
            self.commits[hash] = commit

    def parse(self, record: Record) -> Commit:
        """Return the whole commit of a record whose node has been read."""
        head, author, committer, rest = record
        hash = head[: head.index(b",")]
        node = self.nodes[hash]
        tree_and_date, _, message = rest.decode(errors="replace").partition("\n")
        subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
        committed_by_user = committer in self._signatures.users
        role: Role = "other"
        if author in self._signatures.users:
            role = "author"
        elif committed_by_user:
            role = "committer"
        return Commit(
            self._repo,
            hash.decode(),
            tuple(map(bytes.decode, node.parents)),
            tree_and_date.partition(" ")[0],
            node.author.name,
            node.author.email,
            min(node.authored, _LAST_MOMENT),
            _utc_offset(tree_and_date.rpartition(" ")[2]),
            min(node.committed, _LAST_MOMENT),
            subject.strip(),
            body.strip(),
            role,
            committed_by_user,
        )

    def read_again(self, hashes: list[bytes]) -> dict[bytes, Commit]:
        """Return these commits whole, by hash. git is asked, since other people's messages are not kept."""
        if not hashes:
            return {}
        output = self._list_commits("--no-walk", "--stdin", stdin=b"\n".join(hashes) + b"\n")
        commits = [self.parse(record) for record in self._split(output)]
        return {commit.hash.encode(): commit for commit in commits}

    def last_signature(self, addresses: list[str], tip: bytes) -> list[Person]:
        """Return the author of the last commit from one of `addresses` that `tip` holds, however old, if any."""
        if not addresses:
            return []
        authors = [f"--author=<{address}>" for address in addresses]
        options = ("--no-commit-header", "--encoding=UTF-8", "--max-count=1", "--fixed-strings", "--regexp-ignore-case")
        output = self._git.ask("rev-list", *options, *authors, "--format=%an <%ae>", tip.decode(), "--") or b""
        return [Person.parse(line) for line in output.decode(errors="replace").splitlines()]

    def count_authors(self) -> tuple[Counter[Person], Counter[Person]]:
        """Return the user's spellings and everyone else's, with their numbers of commits, merges aside."""
        everyone = Counter(node.author for node in self.nodes.values() if len(node.parents) < 2)
        users = {self._signatures.people[signature] for signature in self._signatures.users}
        mine: Counter[Person] = Counter()
        others: Counter[Person] = Counter()
        for person, count in sorted(everyone.items()):
            if person in users:
                mine[person] = count
            else:
                others[person] = count
        return mine, others


def _masked(output: bytes) -> bytes:
    """Return git's output with the secrets in its messages masked, before anything reads or stores them."""
    records = output.split(_END)[:-1]
    messages = [record.split(b"\n", 4)[4] for record in records]
    masked = mask_each(messages)
    if masked == messages:
        return output
    parts: list[bytes] = []
    for record, message, masked_message in zip(records, messages, masked, strict=True):
        parts += (record.removesuffix(message), masked_message, _END)
    return b"".join(parts)


def _joined(batches: Iterator[bytes], count: int) -> Iterator[bytes]:
    while joined := b"".join(islice(batches, count)):
        yield joined


@cache
def _utc_offset(zone: str) -> int:
    """Return the seconds east of UTC for a zone such as `-0330`, or 0 for one that makes no sense."""
    if len(zone) != 5 or not zone[1:].isdigit() or int(zone[1:3]) > 23:
        return 0
    seconds = int(zone[1:3]) * 3600 + int(zone[3:]) * 60
    return -seconds if zone[0] == "-" else seconds
