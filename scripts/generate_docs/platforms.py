"""The tables of docs/platforms.md, from the manifests in platforms/."""

from engineer_brain.delivery.manifest import PROFILE, SCOPES, Platform, Target, load_platforms

from .markup import table

KINDS = {"rule": "Rules", "skill": "Skills", "command": "Commands", "agent": "Subagents", "mcp": "MCP servers"}


def place(target: Target, scope: str) -> str:
    if not target.path:
        return "beside the profile"
    return f"`{'~/' if scope == 'user' else ''}{target.path.replace('{name}', 'NAME')}`"


def places(platform: Platform, scope: str, kind: str) -> str:
    """The usual place and, for the profile, the next."""
    targets = [target for target in platform.scopes.get(scope, {}).get(kind, ()) if not target.needs]
    choices = [place(target, scope) for target in targets if not target.also][: 2 if kind == PROFILE else 1]
    return " and ".join([", else ".join(choices), *(place(each, scope) for each in targets if each.also)]) or "none"


def blocks() -> dict[str, str]:
    platforms = load_platforms().values()
    checks = [
        [f"`{each.name}`", each.title, each.proven_with or "no", ", ".join(each.proven_scopes), each.unverified]
        for each in platforms
    ]
    profiles = [[f"`{each.name}`", *(places(each, scope, PROFILE) for scope in SCOPES)] for each in platforms]
    overrides = [
        [f"`{each.name}`", f"`~/{usual}`", f"`{moved}`"]
        for each in platforms
        for usual, moved in each.overrides.items()
    ]
    tables = {
        "checks": table(["`PLATFORM`", "Assistant", "Proven with a real client", "In scopes", "Unverified"], checks),
        "profiles": table(["`PLATFORM`", *(f"`{scope}`" for scope in SCOPES)], profiles),
        "overrides": table(["`PLATFORM`", "Usual place", "Moved to"], overrides),
    }
    for scope in ("workspace", "user"):
        rows = [[f"`{each.name}`", *(places(each, scope, kind) for kind in KINDS)] for each in platforms]
        tables[scope] = table(["`PLATFORM`", *KINDS.values()], rows)
    return tables
