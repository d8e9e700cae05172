import json

import jsonschema
import pytest

from engineer_brain import scan, to_dict
from engineer_brain.core.records.activity import Uncommitted
from engineer_brain.reports.scan import paths_by_state
from tests.sandbox import NOW, OTHER, PROJECT


@pytest.fixture
def api(box):
    repo = box.repo("api")
    repo.commit("Last week", at="2026-06-09T23:59")
    repo.commit("feat(auth): add tokens", "auth.py", at="2026-06-10T00:00")
    repo.commit("Fix the empty token", "auth.py", "util.py")
    repo.commit("Paired\n\nCo-authored-by: Sam <sam@example.com>", by=OTHER)
    repo.branch("topic")
    repo.commit("Odds and ends\x1b[m", "util.py", "auth.py")
    repo.commit("Too late", at="2026-06-17T10:01")
    repo.write("draft.txt", "")
    return repo


def test_json_follows_the_published_schema_and_equals_the_python_records(box, api):
    document = box.json("scan")
    schema = json.loads((PROJECT / "docs/schemas/scan.json").read_text())
    jsonschema.validate(document, schema)
    assert json.loads(box.run("scan", "--schema").stdout) == schema, "run: engineer-brain scan --schema"
    assert document == to_dict(scan(box.work, as_of=NOW))
    assert [(c["type"], c["type_source"], c["landed"]) for c in document["commits"]] == [
        (None, None, False),
        ("fix", "inferred", True),
        ("feat", "prefix", True),
    ]
    assert document["files_touched"] == {"api": ["auth.py", "util.py"]}
    assert [document["velocity"][key] for key in ("total", "in_flight", "previous_total", "trend")] == [3, 1, 1, "up"]


def test_text_shows_the_same_and_no_terminal_escapes(box, api):
    text = box.run("scan", "30", "--as-of", NOW).stdout
    assert "Commits: 4 (3 landed, 1 in flight)" in text
    assert "\x1b" not in text
    assert all(part in text for part in ("Paired", "topic (checked out), 1 ahead", "    new         draft.txt\n"))


def test_text_words_the_state_of_uncommitted_files():
    files = [" M a.py", "MM b.py", "A  c.py", "?? d.py", " D e.py", "UU f.py", "AA g.py", "DU h.py"]
    assert paths_by_state(Uncommitted("api", files)) == {
        "changed": ["a.py", "b.py"],
        "new": ["c.py", "d.py"],
        "deleted": ["e.py"],
        "conflicted": ["f.py", "g.py", "h.py"],
    }


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["nowhere"], "does not exist"),
        ([".", "0"], "1 or more"),
        (["--as-of", "soon"], "2026-03-11"),
        (["--all-authors", "--author", "x"], "one or the other"),
    ],
)
def test_a_wrong_call_names_cause_and_fix(box, args, said):
    assert said in box.run("scan", *args, code=2).stderr


def test_strict_turns_warnings_into_exit_1(box):
    assert box.run("scan", "--strict", "--quiet", code=1).stderr == ""
