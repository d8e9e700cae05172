"""Files after a Markdown formatter or another editor. The changes are those that prettier and mdformat make."""

import re
import textwrap

import pytest

from engineer_brain.brain.digest import digest_of_profile
from engineer_brain.brain.goals import read_goals
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.markdown import comparison_key
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.library import read_library
from engineer_brain.delivery.team_digest import read_team_digest
from engineer_brain.notes.folder import FolderListing, NoteSource
from engineer_brain.notes.lint.rules import lint_sources
from engineer_brain.notes.note import parse_note
from engineer_brain.operations.deliver import deliver
from engineer_brain.operations.run import begin
from engineer_brain.operations.update import update
from engineer_brain.team.client.page import TeamPage
from tests.brain.samples import BRAINSTACK
from tests.delivery.support import digest, installs, stock, write
from tests.sandbox import NOW

WRAP = {"subsequent_indent": "  ", "break_on_hyphens": False, "break_long_words": False}
LEARNING = "- 2026-06-11 learning: Without jitter the retries arrive together, and __init__ never gets to run at all\n"


def formatted(text):
    text = re.sub(r"(?m)^(#.*|<!-- engineer-brain:start.*)\n(?!\n)", r"\1\n\n", text)
    text = re.sub(r"(?m)^- (.*)", lambda item: textwrap.fill(f"* {item[1]}", 60, **WRAP), text)
    text = re.sub(r"(?m)^\| ?(.*?) ?\|$", r"\1", text)
    return re.sub(r"(?m)^## (.*)", r"\1\n---", text).replace("__init__", "**init**")


def reformat(*paths):
    for path in paths:
        path.write_text(formatted(path.read_text()))


def test_update_neither_warns_nor_writes_after_a_formatter(box):
    repo = box.repo("api")
    repo.commit("feat: add refunds")
    write(box.work, {"CLAUDE.md": "# Ours\n", ".engineer-brain/notes/inbox.md": LEARNING})
    update(begin(as_of=NOW))
    deliver(begin(as_of=NOW), digest_of_profile(box.brain.read_text()), installs("claude"))
    paths = [box.brain, box.work / "CLAUDE.md", box.brain.parent / "notes/inbox.md", *box.work.rglob("SKILL.md")]
    reformat(*paths)
    before = [path.read_bytes() for path in paths]
    result = update(begin(as_of=NOW))
    assert (result.action, result.files, result.warnings) == ("unchanged", [], [])
    assert [path.read_bytes() for path in paths] == before

    repo.commit("feat: export invoices")
    result = update(begin(as_of=NOW))
    assert (result.action, result.warnings) == ("updated", [])
    assert "export invoices" in paths[1].read_text().lower()


def test_a_real_edit_is_still_noticed_and_a_change_of_spacing_is_still_delivered(box):
    def compiled(rule):
        stock(box.work, {"rules/a.md": rule})
        return deliver(begin(), digest(), installs("codex"))[0]

    agents = box.work / "AGENTS.md"
    compiled("Write a|b.\n")
    compiled("Write a | b.\n")
    assert "a | b" in agents.read_text()
    agents.write_text(formatted(agents.read_text()).replace("ledger", "books"))
    assert any("You edited" in notice.message for notice in compiled("Write a | b.\n").warnings)


@pytest.mark.parametrize(
    ("one", "other"), [("- [ ] a", "- [x] a"), ("C#", "C"), ("1.2", "12"), ("```\na|b\n```", "```\na\\|b\n```")]
)
def test_what_is_more_than_layout(one, other):
    assert comparison_key(one) != comparison_key(other)


def test_the_team_page_after_a_formatter(box):
    workspace, body = Workspace(box.work), {"initiatives": "## PAY-1\n\n- **Risk**: " + "a \\[long\\] line " * 9}
    TeamPage(workspace.team_page).write(body, "---\ntags: [team]\n---\n")
    before = read_team_digest(workspace)
    reformat(workspace.team_page)
    page = TeamPage(workspace.team_page)
    assert not page.is_edited("initiatives")
    assert not page.outdated(body)
    assert read_team_digest(workspace) == before
    assert len(before.lines) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [("# ", "#\xa0"), ("## ", "##"), ("\n- ", "\n• "), ("- [ ] ", "-\xa0[\xa0]\xa0"), ("\n- ", "\n1. ")],
)
def test_a_profile_with_pasted_markup(old, new):
    assert digest_of_profile(BRAINSTACK.replace(old, new)) == digest_of_profile(BRAINSTACK)


def test_a_goal_keeps_its_age_and_its_link(box):
    state = '{"format": 1, "goals": {"read zoë\'s [[notes]]": "2026-01-01"}}'
    brain = "## Growth Areas & Feedback Loop\n- [ ] Read Zoe\u0308’s [[notes]]\n"
    write(box.brain.parent, {"state.json": state, "BRAIN.md": brain})
    assert [str(goal.first_seen) for goal in read_goals(Workspace(box.work))] == ["2026-01-01"]


def test_a_note_after_a_formatter():
    text = (
        "\n---\nSuperseded-By: new\n---\nA \\_title\n===\n\nSee \\[[One]\\], [[Two\nwords]] and \\[\\[Three|a\nb\\]\\],"
        " not \\[\\[Four\\]\\].\n\nValue | Date | Fact\n--|--|--\n1 | 03/04/2026 | p95\n"
    )
    note, run = parse_note("a.md", text), begin(as_of=NOW)
    assert (note.title, note.superseded_by) == ("A _title", "new")
    assert [(link.target, link.line) for link in note.links] == [("One", 8), ("Two words", 8), ("Three", 9)]
    flaws = lint_sources([NoteSource(note, text, 0)], FolderListing(), run.settings, run.as_of)
    assert [(each.line, each.message[:12]) for each in flaws if each.rule == "undated"] == [(14, "'03/04/2026'")]


def test_a_library_file_from_another_editor(box):
    rule = '---\nSeverity: must\ntags:\n  - mine\n---\nFor {{ target\n}}: {% include\n"b.md" %}\n'
    stock(box.work, {"rules/a.md": rule, "includes/b.md": "B"})
    (item,) = read_library(Workspace(box.work)).items
    assert (item.severity, item.render({"target": "x"})) == ("must", "For x: B\n")


def test_a_template_with_spaces_after_its_tags(box):
    write(box.brain.parent, {"templates/a.j2": "{# why #} \r\n{% if true %} \r\nA\r\n{% endif %}\t".encode("utf-16")})
    assert Templates(Workspace(box.work)).render("a.j2") == "A\n"
