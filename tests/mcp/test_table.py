"""Keeps the tools and the command line in step."""

import json
from typing import Literal, get_args, get_origin

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from engineer_brain.cli.app import build_app
from engineer_brain.mcp.table import TOOLS
from tests.sandbox import NOW

BY_NAME = {tool.name: tool for tool in TOOLS}
WHOLE = 1_000_000

# Options that no tool takes: the workspace is the server's, and the others only steer what a terminal shows.
NEVER_ARGUMENTS = {"workspace", "workspace_argument", "json", "strict", "quiet", "help"}
CLI_ONLY = {
    "capture": {"as_of", "author", "drop"},
    "catchup": {"all"},
    "handover": {"all"},
    "ingest": {"as_of", "author", "draft", "model"},
    "notes_findings": {"as_of", "author"},
    "notes_inbox": {"file", "all", "to", "kind", "tick", "confirm", "discard", "relabel", "as", "as_of", "dry_run"},
    "recall": {"budget"},  # every tool has one of its own
    "scan": {"schema"},
    "sync": {"polish", "post", "again", "dry_run"},  # an assistant never sends a report anywhere
    "weekly": {"polish", "post", "again", "dry_run"},
    "quarterly": {"polish", "dry_run"},
    "annual": {"polish", "dry_run"},
    "whoami": {"add", "not"},
    "why": {"all"},
    "remember": {"as_of", "draft"},
    "forget": {"as_of", "draft", "merge_into", "superseded_by"},
    "notes_show": {"as_of"},
    "notes_list": {"as_of", "status"},
    "propose": {"as_of"},
    "review_list": {"as_of", "all"},
}


def options_of(verb):
    def name(parameter):
        flags = [flag for flag in parameter.opts if flag.startswith("--")]
        return flags[0][2:].replace("-", "_") if flags else parameter.name

    command = get_command(build_app(verb.split("_")[0]))
    for word in verb.split("_"):  # the tool notes_show is `notes show`
        command = command.commands[word]
    return {name(each): each for each in command.params}


def printed(verb, arguments, *more):
    options, words = options_of(verb), []
    for name, value in arguments.items():
        flag = [each for each in options[name].opts if each.startswith("--")][:1]
        for item in value if isinstance(value, list) else [value]:
            words += flag if item is True else [*flag, str(item)]
    start = [*verb.split("_"), *(["--as-of", NOW] if "as_of" in options else [])]
    result = CliRunner().invoke(build_app(start[0]), [*start, *words, *more], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("name", BY_NAME)
def test_a_tool_takes_its_verbs_options(name):
    options, fields = options_of(name), BY_NAME[name].arguments.model_fields
    assert fields.keys() - {"budget"} == options.keys() - NEVER_ARGUMENTS - CLI_ONLY.get(name, set()), (
        f"The {name} tool and verb differ. List the option in the `arguments` of the verb's `AsTool` or, "
        "if an assistant must not have it, add it to CLI_ONLY in this file."
    )
    schema = BY_NAME[name].arguments.model_json_schema()["properties"]
    for key in fields.keys() & options.keys():
        assert fields[key].description, f"Describe {name}'s {key}."
        assert fields[key].is_required() == options[key].required
        assert options[key].default in (None, fields[key].default)
        kind = options[key].type_descriptor.annotation
        choices = schema[key].get("anyOf", [schema[key]])[0].get("enum", ())
        assert set(get_args(kind) if get_origin(kind) is Literal else ()) == set(choices)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *((tool.name, {}) for tool in TOOLS if tool.effect == "reads"),
        ("update", {"dry_run": True}),
        ("scan", {"days": 900, "all_authors": True}),
        ("scan", {"days": 900, "author_pattern": "Robin"}),
        ("sync", {"since": "2025-01-01", "author": ["robin@example.com"]}),
        ("quarterly", {"quarter": "2026-Q1"}),
        ("quarterly", {"since": "2026-06-01", "until": "2026-06-16"}),
        ("annual", {"year": "2026", "about": "billing"}),
        ("weekly", {"week": "this", "about": "billing"}),
        ("why", {"topic": "api/src/billing"}),
        ("reflect", {"as_of": "2026-06-01"}),
    ],
)
def test_a_call_gives_the_same_document_both_ways(agent, api, required, name, arguments):
    arguments = required.get(name, {}) | arguments
    if "meeting" in arguments:
        agent.call("ingest", **required["ingest"])
    reply = agent.call(name, **arguments, budget=WHOLE)
    reply.pop("text", None)
    assert reply == json.loads(printed(name, arguments, "--json"))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("sync", {}), ("sync", {"format": "slack"}), ("quarterly", {}), ("quarterly", {"format": "csv"}), ("reflect", {})],
)
def test_text_is_what_the_verb_prints(agent, api, name, arguments):
    assert agent.call(name, **arguments, budget=WHOLE)["text"].strip() == printed(name, arguments).strip()


@pytest.mark.parametrize("with_profile", [False, True])
def test_what_declares_that_it_reads_writes_nothing(box, agent, api, required, with_profile):
    cache = box.brain.with_name("cache")  # `recall` keeps its index there

    def snapshot():
        paths = [path for path in box.root.rglob("*") if cache not in (path, *path.parents)]
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}

    if with_profile:
        agent.call("update")
        agent.call("ingest", **required["ingest"])
        cache.mkdir(exist_ok=True)
    listed = agent.session(lambda client: client.list_tools()).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in listed} == {
        tool.name: tool.effect == "reads" for tool in TOOLS
    }
    before = snapshot()
    for tool in listed:
        if tool.annotations.read_only_hint:
            arguments = required.get(tool.name, {})
            agent.text(tool.name, arguments, fails="meeting" in arguments and not with_profile)
            assert snapshot() == before, f"{tool.name} wrote something."
    for resource in agent.session(lambda client: client.list_resources()).resources:
        agent.read(resource.uri)
    agent.call("update", dry_run=True)
    assert snapshot() == before
