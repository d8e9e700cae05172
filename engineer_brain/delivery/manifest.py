"""Reads `platforms/<name>/platform.toml`, which says what files an assistant loads.

The fields below are its keys. docs/adding-an-assistant.md has an example.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from engineer_brain.core.errors import InputError
from engineer_brain.core.templates import data_folder
from engineer_brain.core.text.wording import did_you_mean, unknown_choice_error

SCOPES = ("workspace", "user", "repos")
KINDS = ("profile", "settings", "rule", "skill", "command", "agent", "mcp")
PROFILE = "profile"


@dataclass(frozen=True)
class ShadowRule:
    """The files that `reader` stops loading once the target exists."""

    files: list[str]
    reader: str
    nested: bool = False
    """Whether it holds in the folders above and below too."""
    unless: Iterable[str] = ()
    """Files that shadow them already."""


@dataclass(frozen=True)
class ReadRule:
    """Files that the assistant loads at its start, whoever wrote them."""

    path: str
    """The file's name may be a pattern."""
    imports: bool = False
    """Whether it follows the `@path` imports in the file."""
    unless: Sequence[str] = ()
    """Files that it loads in its place."""
    nested: bool = False
    """Whether it loads the file from the folders above too, and `unless` holds there."""
    always: bool = True
    """False if only some of its clients load the file."""


@dataclass(frozen=True)
class Caveat:
    """A warning that goes with a place."""

    message: str
    fix: str


@dataclass(frozen=True)
class AgentFormat:
    """How a subagent's tools and model are put to the assistant."""

    tools: Mapping[str, str] = field(default_factory=dict)
    """The library's name for a tool -> the assistant's. Empty if it takes no list of tools."""
    tools_key: str = "tools"
    read_only: str = ""
    """The line that forbids edits, for an assistant that takes no list of tools."""
    models: str = ""
    """A pattern for the names of its models."""


@dataclass(frozen=True)
class Target:
    """One place where a piece can go."""

    path: str = ""
    """The file, with `{name}` for the piece's name. Without a path, the piece goes into the profile's file."""
    edit: str = "file"
    """A key of `editors.EDITORS`."""
    adapter: str = ""
    """The template in adapters/ that wraps the text."""
    key: str = ""
    """The table or list, in a settings file, that gets our entry."""
    item: str = ""
    """The entry to add to that list. `{{ placed.KIND }}` is the file that an earlier kind went to."""
    replaces: str = ""
    """A settings file whose list under `key` stops applying once this file has that key."""
    also: bool = False
    """Whether it is written as well as the best of the other places, not in its stead."""
    needs: str = ""
    """A path that must exist for this place to apply. A folder's ends in a slash."""
    unless: str = ""
    """A path that must not exist."""
    first_of: Sequence[str] = ()
    """Files of which the assistant reads only the first that exists. We join that one, if the user has any."""
    hides: Iterable[ShadowRule] = ()
    max_tokens: int = 1000
    """The budget for a summary."""
    max_characters: int | None = None
    max_bytes: int | None = None
    """The assistant's limit for the whole file, as is `max_characters`."""
    by_hand: str = ""
    """What to tell the user when the file cannot be written."""
    local: Mapping[str, object] = field(default_factory=dict)
    """Keys to add to the entry of an MCP server that is a command."""
    remote: Mapping[str, object] = field(default_factory=dict)
    """Keys to add to the entry of one that is an address."""
    rename: Mapping[str, str] = field(default_factory=dict)
    """The assistant's own names for an entry's keys."""
    command_as_list: bool = False
    """Whether `command` holds the program and its arguments, in place of `args`."""
    variable: str = ""
    """How a server's header refers to the environment variable `NAME`, such as `${env:NAME}`."""
    variable_headers_key: str = ""
    """Without such a syntax: the entry's table of header -> the variable that holds its whole value."""
    bearer_variable_key: str = ""
    """Likewise, the entry's key for the variable that holds a bearer token."""
    companions: Mapping[str, str] = field(default_factory=dict)
    """Further files in the piece's folder -> their adapters."""
    caveat: Caveat | None = None


@dataclass(frozen=True)
class Platform:
    """One assistant's manifest."""

    name: str
    title: str
    scopes: dict[str, dict[str, list[Target]]]
    """Scope -> kind -> its places, best first."""
    reads: Mapping[str, Sequence[ReadRule]] = field(default_factory=dict)
    """Scope -> the files that it loads there."""
    skips_identical: bool = False
    """Whether it loads only one of several files that have the same bytes."""
    repeats_imports: bool = False
    """Whether it loads a file again for each import of it."""
    agents: AgentFormat = AgentFormat()
    aliases: Iterable[str] = ()
    note: str = ""
    """When it loads the workspace's files, if not always."""
    wider: str = "user"
    """The scope to offer, where it has a `note`."""
    arguments: str = "the text given with this command"
    """What `{{ arguments }}` becomes in the library's commands."""
    programs: Iterable[str] = ()
    """Commands on the PATH that show it to be on this machine."""
    traces: Iterable[str] = ()
    """Patterns under the home folder that show it to be on this machine."""
    overrides: Mapping[str, str] = field(default_factory=dict)
    """A path under the home folder -> where an environment variable moves it, such as `$CODEX_HOME`."""
    system_overrides: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """A value of `sys.platform` -> the overrides that hold only there."""
    proven_with: str = ""
    """The version of the real client that scripts/prove_clients saw sending the profile."""
    proven_scopes: Sequence[str] = ()
    unverified: str = ""
    """What the vendor's own documents and source do not confirm."""


def load_platforms() -> dict[str, Platform]:
    """Return every platform that has a manifest, by name."""
    manifests = sorted(data_folder("platforms").glob("*/platform.toml"))
    return {path.parent.name: _load_manifest(path) for path in manifests}


def choose_platforms(wanted: str, platforms: dict[str, Platform], *, auto: Iterable[Platform]) -> list[Platform]:
    """Return the platforms that a comma-separated list of names, aliases, `all` or `auto` means."""
    meanings: dict[str, Iterable[Platform]] = {"all": platforms.values(), "auto": auto}
    for platform in platforms.values():
        for name in (platform.name, *platform.aliases):
            meanings[name] = [platform]
    words = [word.strip() for word in wanted.split(",") if word.strip()]
    chosen: dict[str, Platform] = {}
    for word in words or [wanted]:
        if word.casefold() not in meanings:
            choices = f"Choose from {', '.join(platforms)}, all or auto; join several with commas."
            raise InputError(f"There is no platform '{word}'.", did_you_mean(word, meanings) + choices)
        for platform in meanings[word.casefold()]:
            chosen[platform.name] = platform
    if not chosen:
        raise InputError("No assistant was found on this machine.", f"Name yours: {', '.join(platforms)}.")
    return list(chosen.values())


def check_scope(scope: str) -> None:
    """Raise `InputError` unless `scope` is one of `SCOPES`."""
    if scope not in SCOPES:
        raise unknown_choice_error("scope", scope, SCOPES)


@cache
def _load_manifest(path: Path) -> Platform:
    import tomllib

    try:
        values = tomllib.loads(path.read_text(encoding="utf-8"))
        project_reads = _parse_reads(values.pop("reads", ()))
        reads = {"workspace": project_reads, "repos": project_reads, "user": _parse_reads(values.pop("user_reads", ()))}
        agents = AgentFormat(**values.pop("agents", {}))
        everywhere = _parse_scope(values.pop("everywhere", {}))
        workspace = everywhere | _parse_scope(values.pop("workspace", {}))
        user = everywhere | _parse_scope(values.pop("user", {}))
        repos = workspace | _parse_scope(values.pop("repos", {}))
        candidates = {"workspace": workspace, "user": user, "repos": repos}
        scopes = {scope: targets for scope, targets in candidates.items() if PROFILE in targets}
        return Platform(name=path.parent.name, scopes=scopes, reads=reads, agents=agents, **values)
    except (ValueError, TypeError) as error:
        fix = "See docs/adding-an-assistant.md for its keys."
        raise InputError(f"{path} is not a valid manifest: {error}.", fix) from error


def _parse_scope(table: dict[str, Any]) -> dict[str, list[Target]]:
    """Return the targets for each kind in one scope's table."""
    if unknown := set(table).difference(KINDS):
        raise ValueError(f"'{min(unknown)}' is not one of {', '.join(KINDS)}")
    for kind, places in table.items():
        if all("also" in place for place in places):
            raise ValueError(f"'{kind}' needs a place without `also`")
    targets = {}
    for kind, places in table.items():
        targets[kind] = [_parse_target(**place) for place in places]
    return targets


def _parse_reads(entries: Iterable[str | dict[str, Any]]) -> list[ReadRule]:
    return [ReadRule(entry) if isinstance(entry, str) else ReadRule(**entry) for entry in entries]


def _parse_target(hides: Iterable[dict[str, Any]] = (), **values: Any) -> Target:
    if "caveat" in values:
        values["caveat"] = Caveat(**values["caveat"])
    return Target(hides=[ShadowRule(**rule) for rule in hides], **values)
