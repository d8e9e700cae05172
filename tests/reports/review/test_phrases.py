from datetime import date

import pytest

from engineer_brain.core.templates import Templates
from engineer_brain.insight.changes.change import Evidence
from engineer_brain.insight.ranking.accomplishments import Accomplishment
from engineer_brain.insight.ranking.themes import Theme
from engineer_brain.reports.review.phrases import word_phrase
from tests.reports.records import LANDED, change, ticket

TEMPLATES = Templates()


def word(macro, *args):
    return word_phrase(TEMPLATES, macro, *args)


def of_types(*types):
    return [change(type=type) for type in types]


@pytest.mark.parametrize(
    ("kind", "label", "lead", "words"),
    [
        ("ticket", "PAY-7", change(ticket=ticket()), "PAY-7: Refunds (api)"),
        ("ticket", "PAY-7", change("add refunds"), "PAY-7: Add refunds (api)"),
        ("ticket", "PAY-7", change("finish PAY-7"), "Finish PAY-7 (api)"),
        ("project", "", change("add refunds"), "Add refunds (api)"),
        ("project", "", change("[Queues 2] Add a producer"), "Queues: Add a producer (api)"),
        ("project", "", change("New ledger (2/3)"), "New ledger (api)"),
        ("rest", "api", change(), "Other work in api"),
    ],
)
def test_a_heading(kind, label, lead, words):
    assert word("heading", Theme(kind, label, [lead, lead], Accomplishment([lead, lead])), True) == words


@pytest.mark.parametrize(
    ("lead", "question"),
    [
        (change(type="fix", evidence=(Evidence("security", 1),)), "risk"),
        (change(type="perf"), "speed"),
        (change(type="feat"), "users"),
        (change(type="fix"), "faults"),
        (change(type="refactor"), "possibilities"),
    ],
)
def test_only_a_highlight_is_asked_for_its_impact(lead, question):
    highlight = Theme("project", "", [lead], is_highlight=True)
    assert highlight.impact_question == question
    assert word("impact", highlight).startswith("Add the impact")
    assert word("impact", Theme("project", "", [lead])) == ""


@pytest.mark.parametrize(
    ("changes", "summary", "remainder"),
    [
        (of_types("fix", "fix"), "2 fixes", "And 2 more fixes"),
        (of_types("fix", "ci"), "2 changes, among them 1 fix", "And 2 more changes, among them 1 fix"),
        (of_types("ci", None), "2 changes", "And 2 more changes"),
        ([change(type="feat", commits=9)], "1 feature in 9 commits", "And 1 more feature"),
        ([change(kind="backport")], "1 backport", "And 1 more"),
    ],
)
def test_changes_that_are_only_counted(changes, summary, remainder):
    assert word("summary", changes) == summary
    assert word("remainder", changes, []) == summary
    assert word("remainder", changes, [change()]) == remainder


def test_an_entry_cites_only_what_its_title_does_not():
    landed = change("Add refunds (PAY-7 first)", number=12, tickets=("PAY-7",), landed_at=LANDED, tag="v1")
    assert word("entry", landed, None, date(2026, 6, 16)) == "Add refunds (PAY-7 first) (#12, shipped in v1)"
    unmerged = change(branch="refunds", commits=2)
    assert (
        word("entry", unmerged, None, date(2026, 6, 16)) == "Add refunds (on refunds, 2 commits, last touched 16 Jun)"
    )
