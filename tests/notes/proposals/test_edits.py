"""What each kind of proposal does to notes, and when it no longer may."""

import codecs
from datetime import date

import pytest

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.note import parse_note

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
FACT = ("fact", "Orders", {"fact": "database", "text": "Postgres 16"})
CONTRADICTION = ("contradiction", "Orders", {"fact": "owner", "text": "Platform"})
ADD = ("add", "Orders", {"section": "Risks", "text": "- Totals can drift."})
REPLACE = ("replace", "Orders", {"old": "Takes orders", "text": "Takes orders and refunds"})
LINK = ("link", "Orders", {"other": "Retries"})
SUPERSEDE = ("supersede", "Retries", {"other": "Orders"})
MERGE = ("merge", "Retries", {"other": "Orders"})
NEW = ("new", "Use queues", {"text": "They absorb bursts.", "note_kind": "decision"})
RETIRE = ("retire", "Retries", {})
EVERY = [FACT, CONTRADICTION, ADD, REPLACE, LINK, SUPERSEDE, MERGE, NEW, RETIRE]


def note(file):
    return parse_note(file.name, file.read_text(encoding="utf-8"))


def rows(file, name):
    return [(fact.value, fact.status) for fact in note(file).facts if fact.name == name]


@pytest.mark.parametrize(("kind", "target", "details"), EVERY, ids=[each[0] for each in EVERY])
def test_it_waits_is_one_and_applies_once_as_shown(reviewer, kind, target, details):
    before = reviewer.knowledge()
    first = reviewer.ask(kind, target, source="PR 412", **details).proposal
    again = reviewer.ask(kind, target, why="In other words.", **details)
    assert (again.action, again.proposal.id) == ("duplicate", first.id)
    assert reviewer.approve(first.id, dry_run=True).proposal.diff == first.diff
    assert (reviewer.knowledge(), reviewer.queue().proposals) == (before, [first])

    decision = reviewer.approve(first.id)
    after, history = reviewer.knowledge(), HistoryStore(reviewer.run.workspace)
    changed = {file for file in after if after[file] != before.get(file)}
    assert changed == {reviewer.folder / each.path for each in decision.applied} != set()
    for each in decision.applied:
        file = reviewer.folder / each.path
        assert history.read(next(history.versions(file))) == after[file]
        assert (each.undo and history.read(history.find(each.undo))) == before.get(file)
    added = [line[1:] for line in first.diff.splitlines() if line[0] == "+" and line[:3] != "+++"]
    assert set(added) <= {line for file in changed for line in after[file].decode().splitlines()}

    assert reviewer.approve(first.id).action == "unchanged"
    assert reviewer.knowledge() == after
    assert [each.status for each in reviewer.queue(decided=True).proposals] == ["approved"]


def test_a_fact_keeps_its_timeline(reviewer):
    def step(kind, value, **details):
        reviewer.carry_out(kind, "Orders", fact="Database", text=value, **details)
        return [row for row in rows(reviewer.orders, "database") if row[1] != "superseded"]

    assert step("fact", "16", source="PR 412") == [("16", "accepted")]
    assert (note(reviewer.orders).facts[-1].date, note(reviewer.orders).facts[-1].source) == (
        date(2026, 6, 17),
        "PR 412",
    )
    assert step("fact", "17", provisional=True) == [("16", "accepted"), ("17", "provisional")]
    assert step("fact", "18", provisional=True) == [("16", "accepted"), ("18", "provisional")]
    assert step("fact", "18") == [("18", "accepted")]
    assert step("contradiction", "a | *b*") == [("18", "contested"), ("a | *b*", "contested")]
    assert step("fact", "16") == [("16", "accepted")]
    assert [value for value, _ in rows(reviewer.orders, "database")] == [
        *("Postgres 14", "16", "17", "18", "18", "a | *b*", "16")
    ]
    assert rows(reviewer.orders, "owner") == [("Payments", "accepted")]
    assert "kind: project  # since the spring\n" in reviewer.orders.read_text()


def test_proposals_about_different_parts_of_a_note_all_apply(reviewer):
    more = [("add", "Orders", {"text": words}) for words in ("One more thing.", "And another.")]
    asked = [FACT, CONTRADICTION, ADD, REPLACE, *more, LINK, MERGE]
    ids = [reviewer.propose(kind, target, **details) for kind, target, details in asked]
    assert [reviewer.approve(each).action for each in ids] == ["approved"] * len(ids)
    text = reviewer.orders.read_text()
    assert "- The queue can fill up.\n- Totals can drift.\n\n## Facts" in text
    assert all(text.count(words) == 1 for words in ("and refunds", "One more thing.", "And another.", "Back off"))
    assert "retries" in [link.target for link in note(reviewer.orders).links]


@pytest.mark.parametrize(
    ("asked", "file", "old", "new", "action"),
    [
        (FACT, "orders", "Postgres 14", "Postgres 15", "stale"),
        (FACT, "orders", "Payments", "Platform", "approved"),
        (FACT, "orders", "kind: project", "status: retired", "stale"),
        (CONTRADICTION, "orders", "Payments", "Billing", "stale"),
        (ADD, "orders", "can fill up", "cannot fill up", "stale"),
        (ADD, "orders", "## Risks", "## Worries", "stale"),
        (ADD, "orders", "storefront", "shop", "approved"),
        (REPLACE, "orders", "storefront", "shop", "stale"),
        (REPLACE, "orders", "can fill up", "cannot fill up", "approved"),
        (LINK, "orders", "storefront", "[[Retries]]", "stale"),
        (SUPERSEDE, "retries", "Back off", "Wait", "stale"),
        (MERGE, "retries", "Back off", "Wait", "stale"),
        (MERGE, "orders", "storefront", "shop", "stale"),
        (RETIRE, "retries", "Back off", "Wait", "stale"),
    ],
)
def test_an_edit_by_hand_outdates_only_what_rests_on_it(reviewer, asked, file, old, new, action):
    proposal = reviewer.propose(asked[0], asked[1], **asked[2])
    reviewer.change(getattr(reviewer, file), old, new)
    before = reviewer.knowledge()
    assert bool(reviewer.queue().proposals[0].reason) == (action == "stale")
    assert reviewer.approve(proposal).action == action
    assert (reviewer.knowledge() == before) == (action == "stale")
    assert reviewer.queue().proposals == []


def test_the_second_of_two_rivals_is_stale_and_stays_closed(reviewer):
    facts = [reviewer.propose(kind, "Orders", fact="owner", text=kind) for kind in ("fact", "contradiction")]
    notes = [reviewer.propose("new", "Use queues", text=words) for words in ("Yes.", "No.")]
    gone = reviewer.propose("link", "Orders", other="Retries")
    reviewer.retries.unlink()
    outcomes = [reviewer.approve(each).action for each in (*facts, *notes, gone)]
    assert outcomes == ["approved", "stale", "approved", "stale", "stale"]
    with pytest.raises(RefusedError, match="already closed as stale"):
        reviewer.approve(facts[1])


def test_a_merge_keeps_words_links_names_and_both_values(reviewer):
    reviewer.write("retries.md", reviewer.retries.read_text() + "\n| Fact | Value |\n|---|---|\n| Owner | Platform |\n")
    reviewer.carry_out("merge", "Retries", other="Orders")
    assert "## From Retries\n\nBack off for [a while](../timing.md).\n" in reviewer.orders.read_text()
    assert rows(reviewer.orders, "owner") + rows(reviewer.orders, "Owner") == [
        *(("Payments", "contested"), ("Platform", "contested"))
    ]
    assert Notebook.read(reviewer.run.workspace).named("Retries")[0].title == "Orders"
    assert (note(reviewer.retries).status, note(reviewer.retries).superseded_by) == ("retired", "projects/orders.md")
    assert "Back off" in note(reviewer.retries).body


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")]
)
def test_encoding_and_line_ends_are_kept(reviewer, mark, encoding):
    text = "# Café\r\n\r\n- Déjà vu\n- Über\r\n"
    file = reviewer.write("cafe.md", mark + text.encode(encoding))
    reviewer.carry_out("add", "cafe", text="- Naïve\n- Olé")
    assert file.read_bytes() == mark + f"{text}- Naïve\r\n- Olé\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("text", "details", "expected"),
    [
        ("no end", {"text": "More."}, "no end\n\nMore.\n"),
        ("", {"text": "More."}, "More.\n"),
        ("```\n- open", {"text": "- More."}, "```\n- open\n```\n\n- More.\n"),
        ("A\n===\nB\n---\n", {"text": "More.", "section": "a"}, "A\n===\n\nMore.\n\nB\n---\n"),
        ("## A\nx\n\n---\n\n## B\n", {"text": "More.", "section": "## A"}, "## A\nx\n\nMore.\n\n---\n\n## B\n"),
        ("## Q1 2025\nx\n", {"text": "More.", "section": "Q2 2026"}, "## Q1 2025\nx\n\n## Q2 2026\n\nMore.\n"),
    ],
)
def test_where_an_addition_goes(reviewer, text, details, expected):
    file = reviewer.write("plain.md", text)
    reviewer.carry_out("add", "notes/plain.md", **details)
    assert file.read_text() == expected


@pytest.mark.parametrize(
    ("kind", "target", "details", "error", "words"),
    [
        ("add", "../config.toml", {"text": "x"}, RefusedError, "neither a note nor"),
        ("add", "notes/../../outside.md", {"text": "x"}, RefusedError, "neither a note nor"),
        ("merge", "Orders", {"other": "..\\..\\outside.md"}, RefusedError, "neither a note nor"),
        ("new", "../outside", {"text": "x"}, RefusedError, "is a file"),
        ("add", "Orders", {"text": f"Use {TOKEN}"}, RefusedError, "GitHub token"),
        ("add", "Orders", {"text": "x", "why": TOKEN}, RefusedError, "GitHub token"),
        ("add", "Orders", {"text": "x", "source": TOKEN}, RefusedError, "GitHub token"),
        ("fact", "Orders", {"fact": "password", "text": "Tr0ub4dor&3x"}, RefusedError, "password"),
        ("add", "Ordrs", {"text": "x"}, InputError, "Did you mean notes/projects/orders.md"),
        ("add", "Orders", {"text": "x", "why": " "}, InputError, "no reason"),
        ("add", "Orders", {"text": "x", "fact": "owner"}, InputError, "takes no `fact`"),
        ("add", "Orders", {"text": "```\nopen"}, InputError, "open"),
        ("add", "Orders", {"text": "the queue can fill up."}, InputError, "already says"),
        ("add", "Orders", {"text": "| owner | Me |"}, InputError, "timeline"),
        ("replace", "Orders", {"old": "Payments", "text": "Me"}, InputError, "timeline"),
        ("replace", "Orders", {"old": "kind: project", "text": "status: retired"}, InputError, "does not hold"),
        ("replace", "Orders", {"old": "rders", "text": "x"}, InputError, "2 times"),
        ("fact", "Orders", {"text": "x"}, InputError, "needs `fact`"),
        ("fact", "Orders", {"fact": "owner", "text": "payments"}, InputError, "already says"),
        ("contradiction", "Orders", {"fact": "ownr", "text": "x"}, InputError, "Did you mean 'owner'"),
        ("merge", "Orders", {"other": "projects/orders.md"}, InputError, "two different"),
        ("new", "orders", {"text": "x"}, InputError, "already has that name"),
        ("draft", "Orders", {}, InputError, "no kind"),
    ],
)
def test_what_could_not_be_approved_is_not_stored(box, reviewer, kind, target, details, error, words):
    (box.work / "outside.md").write_text("mine\n")
    with pytest.raises(error, match=words) as caught:
        reviewer.propose(kind, target, **details)
    assert TOKEN not in str(caught.value)
    assert not (reviewer.folder / "proposals").exists()


def test_a_secret_that_a_note_holds_is_not_copied(reviewer):
    reviewer.write("retries.md", f"# Retries\n\nUse {TOKEN}\n")
    reviewer.propose("add", "Retries", text="More.")
    reviewer.propose("retire", "Retries")
    assert all(TOKEN not in file.read_text() for file in (reviewer.folder / "proposals").iterdir())
    assert TOKEN not in repr(reviewer.queue())
    with pytest.raises(RefusedError, match="GitHub token"):
        reviewer.propose("merge", "Retries", other="Orders")
