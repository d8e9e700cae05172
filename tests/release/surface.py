"""What a program can call, as a table: each command, tool, route or function, with what it offers and requires.

A later release keeps all that an entry `offers`, and `requires` no more of a caller than the entry did.
"""

import inspect
from types import SimpleNamespace

import anyio
import typer
from mcp import Client
from typer.core import TyperArgument

import engineer_brain
from engineer_brain.cli import app
from engineer_brain.cli.team import app as team_app
from engineer_brain.core.records.serialization import json_schema
from engineer_brain.core.settings.schema import Settings
from engineer_brain.hosted.access import ROUTES
from engineer_brain.mcp.table import personal_server
from engineer_brain.mcp.team import team_server
from engineer_brain.mcp.verbs.table import verbs_server
from engineer_brain.team.server.app import create_app
from engineer_brain.team.server.options import read_options

_KINDS = {bool: "switch", int: "integer", float: "number"}


def surface():
    entries = {}
    for program in (app.PROGRAM, team_app.PROGRAM):
        entries |= _commands(typer.main.get_command(program.build()), program.name)
    entries |= anyio.run(_mcp, "engineer-brain", personal_server(None))
    entries |= anyio.run(_mcp, "team-brain", team_server(None))
    entries |= anyio.run(_mcp, "engineer-brain's verbs", verbs_server(None))
    for route, rule in ROUTES.items():
        if rule.scopes:  # the others are the page's own
            entries[f"serve: {route}"] = _entry(rule.scopes)
    return entries | _routes() | _python() | {"config.toml": _input(json_schema(Settings))}


def breaks(pinned, today):
    found = [f"{name} is gone" for name in pinned if name not in today]
    for name in (name for name in pinned if name in today):
        old, new = pinned[name], today[name]
        found += [f"{name} lost {fact}" for fact in old["offers"] if fact not in new["offers"]]
        found += [f"{name} now requires {fact}" for fact in new["requires"] if fact not in old["requires"]]
    return found


def _entry(offers, requires=()):
    return {"offers": sorted(set(offers)), "requires": sorted(set(requires))}


def _commands(command, name):
    offers, requires, position = [], [], 0
    for each in command.params:
        if each.hidden:
            continue
        if isinstance(each, TyperArgument):
            position += 1
        names = [f"argument {position}"] if isinstance(each, TyperArgument) else each.opts
        kind = _KINDS.get(each.type_descriptor.annotation, "text")
        offers += [f"{word}: {kind}" for word in names]
        offers += [f"{names[0]} = {choice.value}" for choice in each.shell_complete(typer.Context(command), "")]
        if each.multiple or each.nargs != 1:
            offers.append(f"{names[0]} repeats")
        if each.required:
            requires.append(names[0])
    entries = {name: _entry(offers, requires)}
    for word, below in getattr(command, "commands", {}).items():
        entries |= _commands(below, f"{name} {word}")
    return entries


async def _mcp(name, server):
    async with Client(server) as client:
        tools, resources = (await client.list_tools()).tools, (await client.list_resources()).resources
    return {
        **{f"{name} MCP tool {tool.name}": _input(tool.input_schema) for tool in tools},
        **{f"{name} MCP resource {each.uri}": _entry([each.mime_type]) for each in resources},
    }


def _routes():
    api, entries = create_app(SimpleNamespace(options=read_options())).openapi(), {}
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            offers, requires = [f"role: {route.get('x-role', 'anyone')}"], []
            for each in route.get("parameters", ()):
                where = f"{each['in']}.{each['name']}"
                offers += _fields(each["schema"], api, where)
                requires += [where] if each["required"] else []
            if body := route.get("requestBody"):
                taken = _input(body["content"]["application/json"]["schema"], api, "body")
                offers, requires = offers + taken["offers"], requires + taken["requires"]
            for status, answer in route["responses"].items():
                for media, content in answer.get("content", {}).items():
                    offers += [f"{status}: {media}", *_fields(content["schema"], api, status)]
            entries[f"HTTP {method.upper()} {path}"] = _entry(offers, requires)
    return entries


def _python():
    names, requires = [], []
    for position, each in enumerate(inspect.signature(engineer_brain.scan).parameters.values(), 1):
        names += _parameter(position, each)
        requires += [each.name] if each.default is each.empty else []
    scan, error = json_schema(engineer_brain.Scan), engineer_brain.BrainError("A cause.", "A fix.")
    record = next(iter(inspect.signature(engineer_brain.to_dict).parameters.values()))
    return {
        "Python __all__": _entry(name for name in engineer_brain.__all__ if hasattr(engineer_brain, name)),
        "Python scan": _entry([*names, f"returns {engineer_brain.scan.__annotations__['return'].__name__}"], requires),
        "Python to_dict": _entry(_parameter(1, record)),
        "Python Scan": _entry(_fields(scan, scan)),
        "Python BrainError": _entry(name for name in ("message", "fix", "exit_code") if hasattr(error, name)),
    }


def _parameter(position, each):
    facts = [f"{each.name}: {kind}" for kind in inspect.formatannotation(each.annotation).split(" | ")]
    facts += [f"{each.name} is number {position}"] if each.kind is each.POSITIONAL_OR_KEYWORD else []
    return facts + ([] if each.default is each.empty else [f"{each.name} defaults to {each.default!r}"])


def _input(schema, root=None, path=""):
    root = root or schema
    return _entry(_fields(schema, root, path), _resolved(schema, root).get("required", ()))


def _fields(schema, root, path=""):
    """A JSON Schema as lines: each key path with each of its types and values."""
    schema = _resolved(schema, root)
    if path and "type" in schema:
        yield f"{path}: {schema['type']}"
    for value in schema.get("enum", [schema["const"]] if "const" in schema else ()):
        yield f"{path} = {value}"
    for option in schema.get("anyOf", ()):
        yield from _fields(option, root, path)
    for key, inner in schema.get("properties", {}).items():
        yield from _fields(inner, root, f"{path}.{key}" if path else key)
    for key, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from _fields(schema[key], root, path + step)


def _resolved(schema, root):
    if "$ref" not in schema:
        return schema
    for step in schema["$ref"].split("/")[1:]:
        root = root[step]
    return root
