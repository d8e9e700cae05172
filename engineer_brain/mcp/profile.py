"""The profile, as MCP resources. Each function's docstring is the description that an assistant reads."""

from engineer_brain.brain.digest import digest_of_profile
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.templates import Templates
from engineer_brain.delivery.pieces import profile_piece
from engineer_brain.delivery.render import Renderer
from engineer_brain.mcp.scope import Scope
from engineer_brain.notes.preferences import with_preferences

PROFILE_URI = "engineer-brain://profile"
BRAIN_URI = "engineer-brain://BRAIN.md"


def profile(scope: Scope) -> str:
    """Who the user is, what they know and what they are working on, condensed for an assistant. Read this first."""
    text = read_text(scope.workspace.brain) or ""
    if not text.strip():
        return _no_profile_text(scope)
    templates = Templates(scope.workspace)
    digest = with_preferences(digest_of_profile(text), scope.workspace, parse_moment(scope.as_of).date())
    return Renderer(scope.workspace, templates).render_summary(profile_piece(scope.workspace, templates, digest))


def brain(scope: Scope) -> str:
    """The user's whole profile, BRAIN.md, uncut."""
    text = read_text(scope.workspace.brain) or ""
    return text if text.strip() else _no_profile_text(scope)


def _no_profile_text(scope: Scope) -> str:
    return (
        f"There is no profile yet in {scope.workspace.root}. The `update` tool creates one, as does "
        "`engineer-brain init`. The other tools work without it.\n"
    )
