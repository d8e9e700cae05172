"""On sample transcripts, written here in each assistant's format."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace
from uuid import uuid4

import pytest
import zstandard
from platformdirs import user_config_path

from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.records.serialization import to_json
from engineer_brain.operations.reflect import reflect
from engineer_brain.operations.run import begin
from engineer_brain.sources import usage
from tests.sandbox import LONG_AGO, NOW, YESTERDAY, files_under

TEXT = "the words of a private prompt"
EARLIER, LATER = "2026-06-10T23:30", "2026-06-18T09:00"


def utc(local):
    return datetime.fromisoformat(local).astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = "".join(line if isinstance(line, str) else json.dumps(line) + "\n" for line in lines).encode()
    path.write_bytes(zstandard.compress(data) if path.suffix == ".zst" else data)
    return path


def read(box, assistant):
    before = files_under(box.root)
    found = usage.read_transcripts(Window.of_days(90, parse_moment(NOW)), [box.work])[assistant]
    assert TEXT not in repr(found)
    assert files_under(box.root) == before
    return found


def times(found):
    return sorted(datetime.fromtimestamp(prompt.at).isoformat(timespec="minutes") for prompt in found.prompts)


def claude(folder, content=TEXT, at=YESTERDAY, **more):
    message = {"role": "user", "content": content}
    return {"type": "user", "uuid": str(uuid4()), "cwd": str(folder), "timestamp": utc(at), "message": message} | more


def claude_file(box, lines, name="one"):
    return write(box.home / f".claude/projects/-sample/{name}.jsonl", lines)


def test_claude_counts_what_the_user_typed_once(box):
    first = claude(box.work, at=EARLIER, promptSource="sdk", origin={"kind": "human"})
    queued = {"type": "queued_command", "prompt": TEXT, "commandMode": "prompt"}
    noise = [
        {"type": "summary", "summary": TEXT},
        claude(box.work, type="assistant", message={"role": "assistant", "content": [{"input": {"x": "user"}}]}),
        claude(box.work, [{"type": "tool_result", "tool_use_id": "t", "content": TEXT}]),
        claude(box.work, [{"type": "text", "text": "[Request interrupted by user]"}]),
        claude(box.work, origin={"kind": "task-notification"}),
        claude(box.work, promptSource="sdk"),
        claude(box.work, type="attachment", attachment=queued | {"prompt": "<task-notification>"}),
        *(claude(box.work, **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
        *(claude(box.work, f"<{tag}>x") for tag in ("command-name", "local-command-stdout", "bash-input")),
        *(claude(box.work, at=at) for at in (LONG_AGO, LATER)),
    ]
    quoting = claude(box.work, [{"type": "image"}, {"type": "text", "text": 'What is "tool_use_id"?'}])
    claude_file(box, [first, *noise, quoting, '{"type": "user", "still being writ'])
    claude_file(box, [first, claude(box.work, type="attachment", attachment=queued)], "resumed")
    claude_file(box, [claude(box.work)], "one/subagents/agent-1")
    found = read(box, "Claude Code")
    assert (times(found), found.unread) == ([EARLIER, YESTERDAY, YESTERDAY], set())


def test_damage_is_named_and_the_rest_is_counted(box, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(box.home / "moved"))
    folder = box.home / "moved/projects/p"
    odd = [f'{{"type": "user", {TEXT}\n', *(claude(box.work, timestamp=at) for at in (None, TEXT, [], 10**400))]
    for number, line in enumerate(odd):
        write(folder / f"{number}.jsonl", [line, ["user"], claude("/a\0b")])
    os.utime(write(folder / "old.jsonl", odd), (0, 0))
    os.mkfifo(folder / "pipe.jsonl")
    found = read(box, "Claude Code")
    assert (len(found.prompts), len(found.unread)) == (len(odd), len(odd))


def codex(kind, at=YESTERDAY, **payload):
    return {"timestamp": utc(at), "type": kind, "payload": payload}


def test_codex_in_each_layout_without_forks_copies_or_subagents(box):
    def head(**more):
        return codex("session_meta", EARLIER, id="s", cwd=str(box.work), **more)

    def event(at=YESTERDAY):
        return codex("event_msg", at, type="user_message", message=TEXT)

    item = codex("event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": TEXT}]})
    context = codex("response_item", type="message", role="user", content=[{"text": "<environment_context>"}])
    for name, lines in {
        "sessions/2026/06/10/rollout-old.jsonl": [head(source="cli"), context, event(EARLIER)],
        "sessions/2026/06/10/rollout-old.jsonl.zst": [head(source="cli"), context, event(EARLIER)],
        "sessions/2026/06/10/rollout-both.jsonl": [head(), event(), item],
        "sessions/2026/06/10/rollout-fork.jsonl": [head(forked_from_id="p"), head(), event(EARLIER), event()],
        "sessions/2026/06/10/rollout-sub.jsonl": [head(source={"subagent": "review"}), head(), event()],
        "archived_sessions/rollout-new.jsonl.zst": [head(), item],
    }.items():
        write(box.home / ".codex" / name, lines)
    (broken := box.home / ".codex/sessions/rollout-broken.jsonl.zst").write_text(TEXT)
    found = read(box, "Codex")
    assert (times(found), found.unread) == ([EARLIER, *[YESTERDAY] * 3], {str(broken)})
    assert {prompt.folder for prompt in found.prompts} == {str(box.work)}


def test_aider_without_commands_or_answers_to_its_questions(box):
    inputs = [(EARLIER, f"{TEXT}\n+# 2026-06-11 10:00:00"), (EARLIER, "/add a.py"), (EARLIER, "y"), (EARLIER, "!ls")]
    inputs += [(YESTERDAY, f"/ask {TEXT}"), (YESTERDAY, "no, the other one"), (YESTERDAY, "/ask")]
    write(box.work / ".aider.input.history", [f"\n# {at.replace('T', ' ')}:05.123456\n+{x}\n" for at, x in inputs])
    starts = [f"\n# aider chat started at {at.replace('T', ' ')}:00\n\n#### {TEXT}\n" for at in (EARLIER, YESTERDAY)]
    write(box.work / ".aider.chat.history.md", starts)
    found = read(box, "Aider")
    assert (times(found), len({prompt.session for prompt in found.prompts})) == ([EARLIER, YESTERDAY, YESTERDAY], 2)


def database(path, items, rows=(), heads=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as made:
        made.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL")
        for table, content in (("ItemTable", items), ("cursorDiskKV", dict(rows))):
            made.execute(f"CREATE TABLE {table} (key TEXT UNIQUE, value BLOB)")
            made.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(k, json.dumps(v)) for k, v in content.items()])
        if heads:
            made.execute("CREATE TABLE composerHeaders (composerId, workspaceId, isSubagent)")
            made.executemany("INSERT INTO composerHeaders VALUES (?, ?, ?)", heads)
        made.commit()


def chat(name, *moments, **more):
    rows = {f"composerData:{name}": {"composerId": name, "name": TEXT} | more}
    for number, at in enumerate(moments):
        for kind in (1, 2):
            bubble = {"type": kind, "bubbleId": f"{name}{number}{kind}", "createdAt": at and utc(at), "text": TEXT}
            rows[f"bubbleId:{name}:{bubble['bubbleId']}"] = bubble
    return rows


@pytest.fixture
def cursor():
    return user_config_path("Cursor") / "User"


@pytest.mark.parametrize("index", ["workspace", "key", "table", "chat"])
def test_cursor_wherever_its_index_is(box, cursor, index):
    folder = box.work / "my app"
    write(cursor / "workspaceStorage/w/workspace.json", [{"folder": folder.as_uri()}])
    where = {"workspaceIdentifier": {"uri": {"fsPath": str(folder)}}}
    listed = {"allComposers": [{"composerId": "a"} | (where if index == "key" else {})]}
    database(
        cursor / "workspaceStorage/w/state.vscdb", {"composer.composerData": listed} if index == "workspace" else {}
    )
    rows = chat("a", EARLIER, YESTERDAY, LONG_AGO, **where if index == "chat" else {}) | chat(
        "old", None, lastUpdatedAt=1
    )
    heads = None
    if index == "table":
        rows, heads = rows | chat("sub", YESTERDAY), [("a", "w", 0), ("sub", "w", 1)]
    database(cursor / "globalStorage/state.vscdb", {"composer.composerHeaders": listed}, rows, heads)
    found = read(box, "Cursor")
    assert (times(found), found.unread) == ([EARLIER, YESTERDAY], set())
    assert {prompt.folder for prompt in found.prompts} == {str(folder)}


def test_cursor_ignores_xdg_on_macos(box, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(box.home / "xdg"))
    monkeypatch.setattr("engineer_brain.sources.usage.cursor.sys", SimpleNamespace(platform="darwin"))
    path = box.home / "Library/Application Support/Cursor/User/globalStorage/state.vscdb"
    database(path, {}, chat("a", YESTERDAY))
    assert times(read(box, "Cursor")) == [YESTERDAY]


def test_cursor_undated_or_damaged_is_not_zero(box, cursor):
    database(path := cursor / "globalStorage/state.vscdb", {}, chat("a", None, YESTERDAY))
    found = read(box, "Cursor")
    assert (times(found), found.unread) == ([YESTERDAY], {str(path)})
    path.write_text(TEXT * 99)
    assert read(box, "Cursor").unread == {str(path)}


def test_nothing_is_read_until_it_is_turned_on(box, monkeypatch):
    box.repo("api").commit("feat: add refunds\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    monkeypatch.delattr(usage, "read_transcripts")
    run = begin(box.work, as_of=NOW)
    result = reflect(run)
    assert result.assistant_usage is None
    assert "Assistants" not in run.templates.render("reflect.md.j2", it=result)


def test_reflect_shows_counts_and_no_text_and_no_other_project(box):
    api, diary = box.repo("api"), box.repo("diary")
    box.configure('assistant_usage = true\npersonal_repos = ["diary"]\nexclude = ["vendor"]')
    credit = "\n\nCo-Authored-By: Claude Opus (1M context) <noreply@anthropic.com>"
    api.commit(f"feat: one{credit}\nCo-authored-by: Copilot <1+Copilot@users.noreply.github.com>")
    api.commit(f"feat: two{credit}")
    api.commit("feat: three\n\nCo-authored-by: Claude Example <claude@example.com>")
    api.commit("docs: explain the line Co-authored-by: Claude <noreply@anthropic.com>")
    api.commit(f"feat: long ago{credit}", at=LONG_AGO)
    diary.commit(f"feat: mine{credit}")
    (box.home / "link").symlink_to(api.path)
    outside = [diary.path, box.home / "side-project", box.work / "vendor/x"]
    claude_file(box, [claude(folder) for folder in (*[api.path / "src"] * 8, box.home / "link", *outside)])
    claude_file(box, [claude(box.work, at=EARLIER), f'"user" {TEXT}\n'], "two")
    write(api.path / ".aider.input.history", [f"\n# 2026-06-16 11:20:00.5\n+{TEXT}\n"])
    done = box.run("reflect", "--as-of", NOW)
    assert done.stdout.partition("## Assistants\n\n")[2].partition("\n\n")[0].splitlines() == [
        "- **Claude Code:** 10 prompts in 2 sessions on 2 days, from 2026-06-10 to 2026-06-16.",
        "- **Aider:** 1 prompt in 1 session on 2026-06-16.",
        "- **Not fully checked:** Claude Code.",
        "- **Hours:** most prompts fall between 11:00 and 12:00.",
        "- **Prompts by repository:** api 10.",
        "- **Left out:** 3 prompts in personal, other or unknown folders.",
        "- **AI co-author:** named in 2 of 4 commits (50%; Claude 2, Copilot 1).",
    ]
    assert "1 file of Claude Code's could not be read in full" in done.stderr
    shown = done.stdout + done.stderr + to_json(reflect(begin(box.work, as_of=NOW)))
    assert TEXT not in shown
    assert "side-project" not in shown
