"""`recovery.json`, in a membership's folder: what this machine knows and a restored server may not."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from engineer_brain.core.storage.files import write_private
from engineer_brain.team import wire
from engineer_brain.team.client.memberships import Membership
from engineer_brain.team.client.storage import encode_record, load_record, lock_folder


@dataclass(frozen=True)
class Recovery:
    lost: list[wire.Memory] = field(default_factory=list)
    """The memories and revisions that the server has lost, the oldest first. These may be their last copies."""
    erased: list[str] = field(default_factory=list)
    """The origins of the memories that we saw erased. They tell nothing of the text."""
    revoked: list[wire.Member] = field(default_factory=list)
    """The members whom the user revoked."""


class RecoveryFile:
    def __init__(self, membership: Membership) -> None:
        self.path = membership.folder / "recovery.json"

    def read(self) -> Recovery:
        return load_record(Recovery, self.path) or Recovery()

    def update(
        self,
        *,
        lost: Iterable[wire.Memory] = (),
        erased: Iterable[str] = (),
        revoked: Iterable[wire.Member] = (),
        settled: Collection[wire.Memory] = (),
    ) -> None:
        """Add lost memories, erasures and revocations. A lost memory that is `settled` or erased is taken out."""
        with lock_folder(self.path.parent):
            before = self.read()
            all_erased = {*before.erased, *erased}
            kept = []
            for memory in dict.fromkeys((*before.lost, *lost)):
                if memory not in settled and wire.origin_of(memory) not in all_erased:
                    kept.append(memory)
            kept.sort(key=lambda memory: memory.updated)
            after = Recovery(kept, sorted(all_erased), [*before.revoked, *revoked])
            if after != before:
                write_private(self.path, encode_record(after))
