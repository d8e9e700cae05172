"""Chooses, for each part of a platform, the first of its places that does no harm."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.files import TextFile, read_bytes
from engineer_brain.core.markers import wrap
from engineer_brain.core.text import one_line
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.editors import EDITORS, only_ours
from engineer_brain.delivery.hiding import hidden_file
from engineer_brain.delivery.ledger import Ledger
from engineer_brain.delivery.manifest import Platform, Target
from engineer_brain.delivery.records import Claim, Spot
from engineer_brain.delivery.render import PROFILE, Renderer
from engineer_brain.delivery.worktree import WorkTrees
from engineer_brain.delivery.yaml_list import entries_in


@dataclass
class Placement:
    claims: list[Claim] = field(default_factory=list)
    placed: dict[str, Path] = field(default_factory=dict)
    """Part -> the file that holds it."""
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Placer:
    workspace: Workspace
    ledger: Ledger
    renderer: Renderer
    trees: WorkTrees

    def place(self, platform: Platform, scope: str, base: Path) -> Placement:
        """The claims of one platform, with its paths taken from `base`."""
        placement = Placement()
        for part, targets in platform.scopes[scope].items():
            usable = [target for target in targets if not target.needs or (base / target.needs).exists()]
            obstacles = []
            for target in usable:
                outcome = self._try(part, target, base, placement.placed)
                if isinstance(outcome, Claim):
                    placement.claims += [outcome, *self._exclusion(outcome.spot.path)]
                    placement.placed[part] = base / target.path
                    break
                obstacles.append(f"{self.workspace.name_of(base / target.path)} {outcome}")
            if obstacles:
                placement.notices.append(self._notice(platform, part, usable[0], obstacles, placement.placed))
            if PROFILE not in placement.placed and part == PROFILE:
                break  # the other parts lead to the profile
        return placement

    def _notice(
        self, platform: Platform, part: str, target: Target, obstacles: list[str], placed: dict[str, Path]
    ) -> Notice:
        cause = ", and ".join(obstacles)
        if part in placed:
            message = f"{cause}, so {platform.title} gets the {part} from {self.workspace.name_of(placed[part])}."
            return Notice(platform.name, message, f"None needed: {platform.title} loads that file too.")
        fix = self.renderer.expand(target.by_hand, placed=placed) or "Change that, then run the command again."
        return Notice(platform.name, f"{cause}, so the {part} for {platform.title} could not be written.", fix)

    def _try(self, part: str, target: Target, base: Path, placed: dict[str, Path]) -> Claim | str:
        """The claim, or the rest of a sentence that says why the file is unfit."""
        path = Path(os.path.realpath(base / target.path))
        spot = Spot(path, target.edit, target.key or part, self.renderer.expand(target.item, placed=placed))
        data = read_bytes(path)
        if obstacle := self._git_obstacle(part, base, target, path) or self._file_obstacle(base, target, spot, data):
            return obstacle
        body = self.renderer.body(part, target, _room(target, spot, data or b""))
        if body is None:
            return f"would pass its limit of {target.max_characters:,} characters"
        inherited = entries_in(Path(target.replaces).expanduser(), target.key) if target.replaces else ()
        return Claim(spot, body, inherited, self.renderer.expand(target.by_hand, placed=placed))

    def _git_obstacle(self, part: str, base: Path, target: Target, path: Path) -> str | None:
        if self.trees.tracks(path):
            return "is tracked by git"
        for step in (Path(target.path), *Path(target.path).parents[:-1]):
            link = Path(os.path.realpath((base / step).parent), step.name)
            if link.is_symlink() and not path.is_relative_to(base) and self.trees.tracks(link):
                return "leads out of the folder through a link that git tracks"
        standing = self.trees.standing(path)
        if standing and part == PROFILE:
            if standing.unignorable:
                return "cannot be hidden from git, because a `!` rule names it"
            if not standing.ignored and not self._made_by_us(path):
                return "is your own file, and `git add` would commit it"
        return None

    def _file_obstacle(self, base: Path, target: Target, spot: Spot, data: bytes | None) -> str | None:
        if target.edit == "file" and not self._made_by_us(spot.path):
            return "is somebody else's file"
        if data is None or only_ours(data):
            for rule in target.hides:
                if hidden := hidden_file(base, rule):
                    return f"would stop {rule.reader} from reading {self.workspace.name_of(hidden)}"
        return None

    def _made_by_us(self, path: Path) -> bool:
        """True also of a file that we are about to make."""
        data = read_bytes(path)
        return data is None or path in self.ledger.files or only_ours(data)

    def _exclusion(self, path: Path) -> list[Claim]:
        """Hides a file of ours from git. The user's own files stay as visible as they were."""
        standing = self.trees.standing(path)
        if not standing or not self._made_by_us(path):
            return []
        comment = one_line(f"engineer-brain in {self.workspace.root}")  # work trees share one exclude file
        return [Claim(Spot(standing.exclude_file, "ignore", standing.pattern, comment))]


def _room(target: Target, spot: Spot, data: bytes) -> int | None:
    """The characters that the platform's limit leaves us, beside the user's own text."""
    if target.max_characters is None or target.edit != "block":
        return target.max_characters
    theirs = TextFile.decode(EDITORS[target.edit].take(data, spot, {}), spot.path).text
    return target.max_characters - len(theirs.replace("\r\n", "\n")) - len("\n\n" + wrap(spot.key, ""))
