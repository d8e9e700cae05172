"""Every part of docs/ that is made from the code. Run `python -m scripts.generate_docs` to renew them."""

import json
from pathlib import Path

from engineer_brain.cli import app
from engineer_brain.cli.team import app as team_app
from engineer_brain.core.records.serialization import json_schema
from engineer_brain.core.text.markers import find_blocks, replace_bodies
from engineer_brain.mcp.table import TOOLS
from engineer_brain.reports.scan import Scan

from . import commands, platforms, settings
from .markup import codes

DOCS = Path(__file__).parents[2] / "docs"


def generated() -> dict[Path, str]:
    """Return what each file should hold. Of a page, only the text between markers is made here."""
    pages = {
        "commands.md": commands.blocks(app.PROGRAM),
        "team-commands.md": commands.blocks(team_app.PROGRAM),
        "settings.md": settings.blocks(),
        "platforms.md": platforms.blocks(),
        "mcp.md": {"tools": _tools_list()},
    }
    files = {DOCS / name: _fill_page(DOCS / name, blocks) for name, blocks in pages.items()}
    return files | {DOCS / "schemas/scan.json": json.dumps(json_schema(Scan), indent=2) + "\n"}


def _fill_page(page: Path, blocks: dict[str, str]) -> str:
    """Return the page's text, with each block between the markers of its name."""
    text = page.read_text(encoding="utf-8")
    missing = blocks.keys() - find_blocks(text, page).keys()
    if missing:
        raise ValueError(f"{page} lacks the markers of {codes(sorted(missing))}.")
    return replace_bodies(text, {name: f"\n{body}\n" for name, body in blocks.items()}, "\n", page)


def _tools_list() -> str:
    """Return a list of the MCP tools with their arguments, and the effect of those that do more than read."""
    lines = []
    for tool in TOOLS:
        effect = "" if tool.effect == "reads" else f": {tool.effect}"
        lines.append(f"- `{tool.name}({', '.join(tool.offer.arguments)})`{effect}\n")
    return "".join(lines)
