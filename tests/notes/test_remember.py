import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.request import make_note_request
from engineer_brain.operations.history import restore
from engineer_brain.operations.notes import remember as verbs
from engineer_brain.operations.notes.browse import list_notes, show_note
from engineer_brain.operations.notes.forget import forget
from engineer_brain.operations.run import begin
from tests.sandbox import NOW, files_under

TOKEN = "ghp_" + "q7Rm2ZkT9vLx4BnW8cHd3JpY6sFg1AeU5tKo"


def remember(text="", *, on=NOW, dry_run=False, **details):
    return verbs.remember(begin(as_of=on), make_note_request(text, **details), dry_run=dry_run)


@pytest.fixture
def workspace(box):
    return Workspace(box.work)


def drop(workspace, path, text):
    file = workspace.notes / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


def test_the_same_words_are_a_duplicate_but_part_of_them_is_not(box):
    first = remember("Do not retry a POST.\n\nIt charges twice.", source="PAY-1")
    before = files_under(box.work)
    for again in ("do not  retry\na post. it charges TWICE.", "It charges twice."):
        assert (remember(again).action, remember(again, title="Other").path) == ("duplicate", first.path)
    assert remember("New.", dry_run=True).action == "inserted"
    assert files_under(box.work) == before
    assert remember("retry a POST.").action == "inserted"
    assert remember("Do not retry a POST. Ever.").path == "learnings/do-not-retry-a-post-2.md"


def test_two_people_may_share_a_description():
    assert [remember("On call.", kind="person", title=name).action for name in ("Sam", "Robin")] == ["inserted"] * 2


def test_an_update_loses_nothing_and_dates_the_fact(workspace):
    remember("Takes cards.", kind="project", title="Payments API", aliases=["pay"], facts=["p95=420"], on="2026-06-01")
    result = remember("Moved.", title="PAY", tags=["#on call"], facts=["P95=a=180"], source="PAY-2")
    assert (result.action, result.facts) == ("updated", [verbs.FactChange("p95", "420", "a=180")])
    assert (workspace.notes / result.path).read_text() == (
        '---\ntitle: Payments API\nkind: project\naliases: [pay]\ncreated: "2026-06-01"\ntags: [on-call]\n'
        'updated: "2026-06-17"\n---\n\nTakes cards.\n\n| Fact | Value | Date | Status | Source |\n'
        "|---|---|---|---|---|\n| p95 | 420 | 2026-06-01 | superseded |  |\n"
        "| p95 | a=180 | 2026-06-17 | accepted | PAY-2 |\n\nMoved.\n\n— 2026-06-17, PAY-2\n"
    )
    assert remember("moved.", id="payments-api", facts=["p95=a=180"]).action == "duplicate"


def test_a_plain_or_malformed_note_only_grows(workspace):
    for name, text in (("plain", "Mine\n"), ("broken", "---\nkind: [\n---\nMine\n")):
        file = drop(workspace, f"{name}.md", text)
        assert remember("More.", title=name).action == "updated"
        assert file.read_text() == f"{text}\nMore.\n\n— 2026-06-17\n"


def test_names_are_not_guessed_or_taken_over(workspace):
    drop(workspace, "a/sam.md", "One")
    drop(workspace, "b/sam.md", "Two")
    drop(workspace, "old.md", '---\nstatus: superseded\nsuperseded_by: "b/sam.md"\n---\n')
    for call in (lambda: remember("x", title="Sam"), lambda: forget(begin(), "Sam")):
        with pytest.raises(InputError, match=r"a/sam\.md and b/sam\.md"):
            call()
    assert remember("x", title="old").path == "b/sam.md"
    assert "already names" in remember("y", aliases=["Sam"]).warnings[0].message
    assert forget(begin(), "notes/a/sam.md").path == "a/sam.md"


@pytest.mark.parametrize("field", ["text", "title", "id", "source", "aliases", "tags", "facts"])
def test_a_secret_is_refused_wherever_it_is_given(box, field):
    value = [f"k={TOKEN}"] if field.endswith("s") else TOKEN
    with pytest.raises(RefusedError) as refusal:
        remember(**{"text": "Deploy", field: value})
    assert TOKEN not in str(refusal.value)
    assert not files_under(box.work)


def test_forget_retires_and_can_be_undone(workspace):
    file = drop(workspace, "vpn.md", "Use the old VPN.\n")
    remember("See [[VPN]].")
    result = forget(begin(), "VPN", reason="replaced")
    assert [each.path for each in result.backlinks] == ["learnings/see-vpn.md"]
    assert (list_notes(workspace).total, list_notes(workspace, status="retired").total) == (1, 1)
    assert forget(begin(), "VPN").action == "unchanged"
    assert remember("Use the old VPN.", dry_run=True).action == "inserted"
    restore(begin(), result.undo)
    assert file.read_text() == "Use the old VPN.\n"


def test_near_matches_and_filters(workspace):
    remember("a", title="Payments API", kind="project", tags=["Money"])
    remember("b", title="Search")
    for name in ("paymnts", "api payments", "Pay"):
        assert [each.title for each in show_note(workspace, name).near] == ["Payments API"]
    assert show_note(workspace, "zebra").near == show_note(workspace, "").near == []
    assert list_notes(workspace, kind="project").notes == list_notes(workspace, tag="#money").notes != []
    with pytest.raises(InputError, match="Did you mean 'project'"):
        list_notes(workspace, kind="projects")


def test_calls_at_once_store_one_note():
    with ThreadPoolExecutor(4) as pool:
        actions = sorted(pool.map(lambda _: remember("Once.").action, range(4)))
    assert actions == ["duplicate"] * 3 + ["inserted"]


def test_the_commands(box, workspace):
    piped = box.run("remember", "-", "--kind", "project", "--fact", "owner=Sam", stdin="# Päy\r\n\r\nTakes cards.\n")
    assert piped.stdout.startswith('Inserted project "Päy"')
    with (workspace.notes / "projects/pay.md").open("a") as file:
        file.write("| owner | Robin | 2026-01-02 | contested | standup |\n| tier | 1 | | provisional |\n\n\x1b[2J")
    drop(workspace, "broken.md", "---\ntags: [\n---\nSee [[pay]].")
    shown = box.run("notes", "show", "pay")
    for line in ("Takes cards.", "owner: Sam  (contested)", "2026-01-02  contested    Robin", "tier: 1  (provisional)"):
        assert line in shown.stdout
    assert "Backlinks\n  broken" in shown.stdout
    assert "\x1b" not in shown.stdout
    assert "| Fact" not in shown.stdout
    assert "broken.md, line 2" in shown.stderr
    assert json.loads(box.run("notes", "show", "pay", "--json").stdout)["note"]["facts"][0]["value"] == "Sam"
    assert "To undo this: engineer-brain restore" in box.run("forget", "pay").stdout
    assert "1 retired note left out" in box.run("notes", "list").stdout
