"""Converts between text and Notion's property values, within Notion's limits."""

import json
from collections.abc import Iterable, Iterator

from engineer_brain.core.text.escaping import printable, replace_surrogates
from engineer_brain.notion.api import Json
from engineer_brain.notion.schema import DONE

LONGEST_VALUE = 10_000
"""The most characters that we put in a property."""
_LONGEST_PIECE = 2000
_LONGEST_ARRAY = 100
_LARGEST_BATCH_BYTES = 200_000  # which leaves room for a row's properties in a request of 500 KB


def fitted(text: str) -> str:
    """Return `text` as a property can hold it, and as it will read back."""
    text = printable(replace_surrogates(text)).strip()
    if len(text) > LONGEST_VALUE:
        return text[: LONGEST_VALUE - 1] + "…"
    return text


def rich_text(text: str) -> list[Json]:
    """Return `text` in pieces that Notion takes. It counts a character such as an emoji as two."""
    width = _LONGEST_PIECE
    if max(text, default="") > "\uffff":
        width //= 2
    return [{"type": "text", "text": {"content": text[at : at + width]}} for at in range(0, len(text), width)]


def text_of(pieces: list[Json]) -> str:
    """Return the words of rich text, whether Notion sent it or we are about to."""
    return "".join(piece.get("plain_text") or piece.get("text", {}).get("content", "") for piece in pieces)


def relation_text(pages: Iterable[str]) -> str:
    """Return a relation's value, which is the same in whatever order its pages come."""
    return " ".join(sorted(pages))


def batches(items: Iterable[Json]) -> Iterator[list[Json]]:
    """Yield blocks, or pieces of rich text, in lists that are short and small enough for one request."""
    batch: list[Json] = []
    batch_bytes = 0
    for item in items:
        item_bytes = len(json.dumps(item))
        if batch and (len(batch) == _LONGEST_ARRAY or batch_bytes + item_bytes > _LARGEST_BATCH_BYTES):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(item)
        batch_bytes += item_bytes
    if batch:
        yield batch


def encode(notion_type: str, text: str) -> Json:
    """Return the value for a property of this type."""
    if notion_type in ("title", "rich_text"):
        return {notion_type: rich_text(text)}
    if notion_type == "relation":
        return {"relation": [{"id": page} for page in text.split()]}
    if not text:
        return {notion_type: None}
    return {notion_type: {"start" if notion_type == "date" else "name": text}}


def decode(value: Json) -> str:
    """Return a property's value as text."""
    content = value[value["type"]]
    if not content:
        return ""
    if value["type"] in ("title", "rich_text"):
        return printable(replace_surrogates(text_of(content))).strip()
    if value["type"] == "relation":
        return relation_text(page["id"] for page in content)
    if value["type"] == "checkbox":
        return DONE
    if value["type"] == "date":
        return str(content["start"])[:10]
    return str(content["name"])
