"""JSON and JSON Schema for the records that commands return.

Records are plain dataclasses, and pydantic is loaded only here and for settings: importing it takes as long as
scanning 50 repositories.
"""

import json
from typing import Any


def to_dict(record: object) -> dict[str, Any]:
    """The record as `--json` prints it."""
    from pydantic import TypeAdapter

    document: dict[str, Any] = TypeAdapter(type(record)).dump_python(record, mode="json")
    return document


def to_json(record: object) -> str:
    return json.dumps(to_dict(record), indent=2, ensure_ascii=False)


def json_schema(kind: type) -> dict[str, Any]:
    from pydantic import TypeAdapter

    schema = TypeAdapter(kind).json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
