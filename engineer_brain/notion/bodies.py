"""Rewrites a page's body, unless somebody has edited it.

Blocks are deleted from the end, and then appended. So a write that was cut off leaves the start of the old body or of
the new one, which the next run can tell from an edit.
"""

from dataclasses import dataclass

from engineer_brain.notes.proposals.record import fingerprint
from engineer_brain.notion.api import Json, NotionApi
from engineer_brain.notion.ledger import RowRecord
from engineer_brain.notion.values import batches, text_of

_STYLES = ("bold", "italic", "strikethrough", "underline", "code")


def signatures(blocks: list[Json]) -> list[str]:
    """Return a hash for each block, which is the same for what we send and for what Notion makes of it."""
    return [_signature(block) for block in blocks]


@dataclass(frozen=True)
class PageBody:
    """A page's blocks as Notion has them."""

    page: str
    blocks: list[Json]

    @classmethod
    def read(cls, api: NotionApi, page: str) -> "PageBody":
        return cls(page, list(api.each(f"blocks/{page}/children")))

    def is_edited(self, record: RowRecord) -> bool:
        """Return whether it holds anything but what we wrote. An empty body holds nothing to lose."""
        found = signatures(self.blocks)
        if not found or found == record.body:
            return False
        if record.sending_body is None:
            return True
        return found not in (record.body[: len(found)], record.sending_body[: len(found)])

    def rewrite(self, api: NotionApi, new_blocks: list[Json]) -> None:
        """Make it these blocks. An unchanged start stays, since a free plan counts each block that was ever made."""
        kept = 0
        for old, new in zip(signatures(self.blocks), signatures(new_blocks), strict=False):
            if old != new:
                break
            kept += 1
        for block in reversed(self.blocks[kept:]):
            api.request("DELETE", f"blocks/{block['id']}")
        append_blocks(api, self.page, new_blocks[kept:])


def append_blocks(api: NotionApi, page: str, blocks: list[Json]) -> None:
    for batch in batches(blocks):
        api.request("PATCH", f"blocks/{page}/children", {"children": batch})


def _signature(block: Json) -> str:
    content = block[block["type"]]
    pieces = content.get("rich_text", [])
    parts = [block["type"], text_of(pieces).strip(), bool(content.get("checked")), bool(block.get("has_children"))]
    for style in _STYLES:  # by their words, since Notion may join or split the pieces
        parts.append(text_of([piece for piece in pieces if piece.get("annotations", {}).get(style)]))
    parts.append(block.get("last_edited_by") == block.get("created_by"))  # any other change, such as of a colour
    return fingerprint(parts)[:12]
