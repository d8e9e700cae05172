"""Checks a request against the OpenAPI description that Notion ships with its MCP server.

That description is a simplified one. What it leaves out is listed here, and is checked by the stand-in alone.
"""

import json
import re

from jsonschema import Draft202012Validator

PACKAGE = "@notionhq/notion-mcp-server@2.5.2"
FILE = "scripts/notion-openapi.json"
_NOT_DESCRIBED = {("POST", "/v1/databases")}


class Description:
    def __init__(self, file):
        self._document = json.loads(file.read_text(encoding="utf-8"))
        self._validators = {}

    def check(self, request):
        path = re.sub(r"[0-9a-f-]{36}", "{}", request.path)
        if (request.method, path) in _NOT_DESCRIBED:
            return
        operation = self._operation(request.method, path)
        assert request.query.keys() <= {parameter.get("name") for parameter in operation["parameters"]}
        if request.json is None:
            return
        body = dict(request.json)
        if path == "/v1/pages":  # it knows a parent only as a database, and takes a new page's blocks as strings
            body["parent"] = {"database_id": body["parent"]["data_source_id"]}
            self._validate("PATCH", "/v1/blocks/{}/children", {"children": list(map(_as_paragraph, body["children"]))})
            body["children"] = list(map(json.dumps, body["children"]))
        elif "children" in body:
            body["children"] = list(map(_as_paragraph, body["children"]))
        self._validate(request.method, path, body)

    def _operation(self, method, path):
        for template, operations in self._document["paths"].items():
            if re.sub(r"{\w+}", "{}", template) == path and method.lower() in operations:
                return operations[method.lower()]
        raise AssertionError(f"Notion describes no {method} {path}.")

    def _validate(self, method, path, body):
        if (method, path) not in self._validators:
            schema = self._operation(method, path)["requestBody"]["content"]["application/json"]["schema"]
            strict = schema | {"additionalProperties": False, "components": self._document["components"]}
            self._validators[method, path] = Draft202012Validator(strict)
        self._validators[method, path].validate(body)


def _as_paragraph(block):
    """It describes only paragraphs and bullets, without styles. The other blocks have the same rich text."""
    pieces = []
    for piece in block[block["type"]]["rich_text"]:
        pieces.append({key: value for key, value in piece.items() if key != "annotations"})
    return {"type": "paragraph", "paragraph": {"rich_text": pieces}}
