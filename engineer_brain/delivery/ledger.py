"""The record of installs, in `state.json`: who is installed, which spots are ours, and what we created."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.state import read_state, save_state
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.editors import EDITORS
from engineer_brain.delivery.records import Memo, Spot

_KEY = "delivery"


class Install(NamedTuple):
    platform: str
    scope: str = "workspace"


@dataclass(frozen=True)
class Holding:
    owners: frozenset[Install] = frozenset()
    """The spot is given back when the last of them goes."""
    memo: Memo = field(default_factory=dict)
    fingerprints: frozenset[str] = frozenset()
    """Of what we wrote there. Anything else is the user's edit."""


@dataclass
class Ledger:
    installs: set[Install] = field(default_factory=set)
    spots: dict[Spot, Holding] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)
    """The files that we created."""
    folders: set[Path] = field(default_factory=set)
    """The folders that we created."""
    moved: dict[str, dict[str, str]] = field(default_factory=dict)
    """Platform -> its folder overrides at install. A refresh may run without the user's environment."""

    def spots_of(self, install: Install) -> set[Spot]:
        return {spot for spot, holding in self.spots.items() if install in holding.owners}

    def joined(self, after: "Ledger") -> "Ledger":
        """A record that is true at every moment of the change from this one to `after`."""
        spots = dict(self.spots)
        for spot, new in after.spots.items():
            old = spots.get(spot, new)
            spots[spot] = Holding(old.owners | new.owners, new.memo, old.fingerprints | new.fingerprints)
        made = self.files | after.files, self.folders | after.folders
        return Ledger(self.installs | after.installs, spots, *made, self.moved | after.moved)


def read_ledger(workspace: Workspace) -> Ledger:
    stored = read_state(workspace).get(_KEY)
    try:
        return _decode(stored, workspace.root) if stored else Ledger()
    except (KeyError, TypeError, ValueError) as error:
        fix = f"Delete its '{_KEY}' entry, then run `engineer-brain install` again."
        raise RefusedError(f"The record of installs in {workspace.state} is damaged.", fix) from error


def save_ledger(workspace: Workspace, ledger: Ledger) -> None:
    spots = [
        {
            **vars(spot),
            "path": workspace.name_of(spot.path),
            "owners": sorted(map(list, holding.owners)),
            "memo": holding.memo,
            "fingerprints": sorted(holding.fingerprints),
        }
        for spot, holding in ledger.spots.items()
    ]
    stored = {
        "installs": sorted(map(list, ledger.installs)),
        "spots": spots,
        "files": sorted(workspace.name_of(path) for path in ledger.files),
        "folders": sorted(workspace.name_of(path) for path in ledger.folders),
        "moved": ledger.moved,
    }
    save_state(workspace, _KEY, stored)


def _decode(stored: dict[str, Any], root: Path) -> Ledger:
    spots = {
        Spot(root / row["path"], row["edit"], row["key"], row["item"]): Holding(
            frozenset(Install(*owner) for owner in row["owners"]), dict(row["memo"]), frozenset(row["fingerprints"])
        )
        for row in stored["spots"]
    }
    if unknown := {spot.edit for spot in spots}.difference(EDITORS):
        raise RefusedError(
            f"A newer engineer-brain made an edit of the kind '{min(unknown)}'.", "Upgrade engineer-brain."
        )
    installs = {Install(*install) for install in stored["installs"]}
    files, folders = ({root / name for name in stored[key]} for key in ("files", "folders"))
    moved = {platform: dict(places) for platform, places in dict(stored.get("moved", {})).items()}
    return Ledger(installs, spots, files, folders, moved)
