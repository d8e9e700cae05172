"""The generated parts of docs/platforms.md, from the manifests in platforms/."""

from engineer_brain.delivery.manifest import PROFILE, SCOPES, Platform, Target, load_platforms

from .markup import codes

KINDS = {"rule": "Rules", "skill": "Skills", "command": "Commands", "agent": "Subagents", "mcp": "MCP"}
SYSTEMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


def blocks() -> dict[str, str]:
    """Return the page's generated parts, by the names of their markers."""
    platforms = load_platforms().values()
    return {
        "files": "\n".join(_section(platform) for platform in platforms),
        "overrides": "".join(_moved_folders(platform) for platform in platforms),
    }


def _section(platform: Platform) -> str:
    """Return an assistant's section: what was proven, and the files for each kind of piece that it takes."""
    lines = [f"### {platform.title} (`{platform.name}`)", "", _proof(platform), ""]
    for scope in SCOPES:
        if places := _places(platform, scope, PROFILE):
            lines.append(f"- Profile ({scope}): {places}")
    for kind, title in KINDS.items():
        both = [_places(platform, "workspace", kind), _places(platform, "user", kind)]
        distinct = [places for places in dict.fromkeys(both) if places]
        if distinct:
            lines.append(f"- {title}: {'; '.join(distinct)}")
    return "\n".join(lines) + "\n"


def _proof(platform: Platform) -> str:
    if not platform.proven_with:
        proof = "Not run."
    elif set(platform.proven_scopes) == set(platform.scopes):
        proof = f"Proven with {platform.proven_with}."
    else:
        proof = f"Proven with {platform.proven_with}, in {codes(platform.proven_scopes)}."
    if platform.unverified:
        proof += f" Unverified: {platform.unverified}."
    return proof


def _places(platform: Platform, scope: str, kind: str) -> str:
    """Return the usual place for a kind of piece, for the profile the next one too, and any that get it as well."""
    choices = []
    additional = []
    for target in platform.scopes.get(scope, {}).get(kind, ()):
        if target.needs:
            continue
        if target.also:
            additional.append(_place(target, scope))
        else:
            choices.append(_place(target, scope))
    shown = choices[:2] if kind == PROFILE else choices[:1]
    return " and ".join([" or ".join(shown), *additional])


def _place(target: Target, scope: str) -> str:
    """Return where a target's file goes, as the page writes it."""
    if not target.path:
        return "beside the profile"
    home = "~/" if scope == "user" else ""
    return f"`{home}{target.path.replace('{name}', 'NAME')}`"


def _moved_folders(platform: Platform) -> str:
    """Return a list item for each of the assistant's folders that a variable moves."""
    lines = [f"- `~/{usual}`: `{moved}`\n" for usual, moved in platform.overrides.items()]
    for system, moves in platform.system_overrides.items():
        lines += [f"- `~/{usual}`: `{moved}`, on {SYSTEMS[system]}\n" for usual, moved in moves.items()]
    return "".join(lines)
