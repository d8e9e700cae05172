"""`platforms/<name>/platform.toml`: which files an assistant loads. docs/assistants.md describes the keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engineer_brain.core.errors import InputError
from engineer_brain.core.templates import data_folder
from engineer_brain.core.text import did_you_mean

SCOPES = ("workspace",)


@dataclass(frozen=True)
class Hides:
    """The files that `reader` stops loading once the target exists."""

    files: list[str]
    reader: str
    nested: bool = False
    """Whether it holds in the folders above and below too."""
    unless: Iterable[str] = ()
    """Files that hide them already."""


@dataclass(frozen=True)
class Target:
    """One place where a part can go."""

    path: str
    edit: str = "file"
    """A key of `editors.EDITORS`."""
    adapter: str = ""
    key: str = ""
    item: str = ""
    replaces: str = ""
    """A settings file whose list under `key` stops applying once this file has that key."""
    needs: str = ""
    hides: Iterable[Hides] = ()
    max_tokens: int = 1000
    max_characters: int | None = None
    by_hand: str = ""


@dataclass(frozen=True)
class Platform:
    name: str
    title: str
    scopes: dict[str, dict[str, list[Target]]]
    """Scope -> part (profile, skill, settings) -> its places, best first."""
    aliases: Iterable[str] = ()
    note: str = ""
    """When it loads the workspace's files, if not always."""


def load_platforms() -> dict[str, Platform]:
    return {path.parent.name: _load(path) for path in sorted(data_folder("platforms").glob("*/platform.toml"))}


def choose(wanted: str, platforms: dict[str, Platform]) -> list[Platform]:
    """The platforms that a comma-separated list of names, aliases or `all` means."""
    names = {alias: [platform] for platform in platforms.values() for alias in (platform.name, *platform.aliases)}
    names["all"] = list(platforms.values())
    chosen: dict[str, Platform] = {}
    for word in [word.strip() for word in wanted.split(",") if word.strip()] or [wanted]:
        if word.casefold() not in names:
            fix = f"{did_you_mean(word, names)}Choose from {', '.join(platforms)} or all; join several with commas."
            raise InputError(f"There is no platform '{word}'.", fix)
        chosen |= {platform.name: platform for platform in names[word.casefold()]}
    return list(chosen.values())


def _load(path: Path) -> Platform:
    import tomllib

    try:
        values = tomllib.loads(path.read_text(encoding="utf-8"))
        scopes = {
            scope: {part: [_target(**place) for place in places] for part, places in values.pop(scope).items()}
            for scope in SCOPES
            if scope in values
        }
        return Platform(name=path.parent.name, scopes=scopes, **values)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError(f"{path} is not a valid manifest: {error}.", "See docs/assistants.md for its keys.") from error


def _target(hides: Iterable[dict[str, Any]] = (), **values: Any) -> Target:
    return Target(hides=[Hides(**rule) for rule in hides], **values)
