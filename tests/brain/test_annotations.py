import pytest

from engineer_brain.brain.annotations import read_annotations
from engineer_brain.core.records.activity import Merge
from engineer_brain.core.workspace import Workspace
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.ranking.annotations import Annotation, annotate
from tests.reports.records import change, commit

SAID = """\
# mine
["API #12"]
title = "Remboursés"
impact = '''Refund tickets
  fell by a third.'''

[bbbbbbb]
drop = true

[pay-7]
pin = true

["Theme:  Menu"]
impact = "Fewer complaints."
"""


def read(tmp_path, text, encoding="utf-8"):
    workspace = Workspace(tmp_path)
    workspace.folder.mkdir()
    workspace.highlights.write_bytes(text.encode(encoding))
    return read_annotations(workspace)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_kind_of_key_finds_its_subject(tmp_path, encoding):
    said, warnings = read(tmp_path, SAID.replace("\n", "\r\n"), encoding)
    assert warnings == []
    assert said.of_change(change(number=12)) == Annotation("Remboursés", "Refund tickets fell by a third.", pinned=True)
    assert said.of_change(change(number=12, repo="web")) is None
    assert said.of_ticket("PAY-7") == Annotation(pinned=True)
    assert said.of_theme("menu") == Annotation(impact="Fewer complaints.")


def test_a_say_holds_when_the_change_has_grown(tmp_path):
    said, _ = read(tmp_path, SAID)
    merged = commit("c" * 40, merge=Merge("d" * 40, None, 12, None))
    grown = Change("api", "work", "Add refunds", (commit("b" * 40), merged), declared=True, scope="pay", number=15)
    assert said.of_change(grown) == Annotation("Remboursés", "Refund tickets fell by a third.", dropped=True)
    retitled, other = annotate([grown, change("Other work")], said)
    assert (retitled.title, retitled.scope, other.title) == ("Remboursés", None, "Other work")


@pytest.mark.parametrize(
    ("text", "problem", "fix"),
    [
        ('[PAY-8]\nimpcat = "x"', "line 4: 'impcat' is unknown", "Did you mean 'impact'?"),
        ('[PAY-8]\ndrop = "yes"', "line 4: `drop` is neither true nor false", "without quotes"),
        ("[PAY-8]\ntitle = 3", "line 4: `title` is not text", "in quotes"),
        (f'[PAY-8]\ntitle = "{"x" * 201}"', "line 4: `title` has over 200 characters", "Shorten"),
        ('[PAY-8]\nimpact = "password = Xk9!mQ2#vL7p"', "line 4: `impact` holds what looks like a password", "secret"),
        ('["#12"]\npin = true', "line 3: '#12' names no pull request", '["api#12"]'),
        ("[pay-7]\ndrop = true", "line 3: 'pay-7' is there a second time", "Join"),
    ],
)
def test_a_bad_entry_is_named_and_spoils_no_other(tmp_path, text, problem, fix):
    said, [warning] = read(tmp_path, f'[PAY-7]\ntitle = "Refunds"\n{text}\n')
    assert problem in warning.message
    assert fix in warning.fix
    assert said.of_ticket("PAY-7") == Annotation("Refunds")


@pytest.mark.parametrize(
    ("text", "problem", "fix"),
    [("\n[api#12]\n", "line 2", "in quotes"), ("#" * 1_000_001, "limit of 1 MB", "Move")],
    ids=["syntax", "size"],
)
def test_a_file_that_cannot_be_read_is_a_warning(tmp_path, text, problem, fix):
    said, [warning] = read(tmp_path, text)
    assert not said
    assert problem in warning.message
    assert fix in warning.fix
