from dataclasses import replace

import pytest

from engineer_brain.core.records.findings import TicketParent
from engineer_brain.insight.ranking.accomplishments import accomplishments_of, choose_highlights
from engineer_brain.insight.ranking.annotations import Annotation, Annotations, retitled
from tests.insight.changes.made import change
from tests.reports.records import ticket

LEAD = change("Add partial refunds", "app/refunds.py", lines=300, new=True, number=12, tickets=("PAY-7",))
UNRELATED = [change(f"Fix the {part}", day=40 + n) for n, part in enumerate(("menu", "footer", "login", "search"))]


def groups(*changes, said=None):
    found = accomplishments_of([*changes, *UNRELATED], Annotations(said))
    assert sum(len(each.changes) for each in found) == len(changes) + len(UNRELATED)
    return [[member.title for member in each.changes] for each in found if each.lead not in UNRELATED]


@pytest.mark.parametrize(
    "later",
    [
        change("Fix the cents", day=9, tickets=("PAY-7",), repo="web"),
        change("Fix the cents", day=9, body="Follow-up to #12."),
        change("Fix the cents", day=9, body=f"Regression from {LEAD.lead.hash[:10]}"),
        change("Fix the cents", "app/refunds.py", day=9),
        change("Add partial refunds to the mail", day=9),
    ],
    ids=["a ticket", "a number", "a hash", "its new files", "its words"],
)
def test_a_follow_up_joins_its_feature(later):
    assert groups(LEAD, later) == [[LEAD.title, later.title]]


def test_a_busy_file_or_day_relates_nothing():
    changes = [change(title, "app/main.py") for title in ("Add refunds", "Add reminders", "Add support for exports")]
    assert len(groups(*changes)) == 3


@pytest.mark.parametrize(
    "titles",
    [("[Queues 1] Add a producer", "[Queues 2] Wire it up"), ("New ledger, part 1", "New ledger (2/3)")],
)
def test_a_numbered_series_is_one_piece(titles):
    assert len(groups(*(change(title, day=9 * n) for n, title in enumerate(titles)))) == 1


def test_tickets_of_one_epic_go_by_the_epic():
    epic = TicketParent("PAY-1", "Returns", "https://jira.example.com/browse/PAY-1")
    first = ticket(parent=epic)
    changes = [change("Add labels", ticket=first), change("Add lockers", ticket=replace(first, key="PAY-8"), day=9)]
    (found,) = accomplishments_of(changes)
    assert found.ticket == epic


def test_a_redesign_in_many_small_steps_leads():
    steps = ["Move", "Rename", "Split", "Simplify", "Migrate", "Rework", "Extract", "Replace"]
    parts = ["checks", "rules", "views", "hooks", "tokens"]
    redesign = []
    for day, step in enumerate(steps):
        for part in parts:
            redesign.append(
                change(f"{step} permission {part}", "app/permissions.py", f"app/{part}.py", day=day, lines=40)
            )
    first, *_ = accomplishments_of([*redesign, change("Add a dark theme", lines=60), *UNRELATED])
    assert len(first.changes) == len(redesign)


def test_where_all_is_one_campaign_its_main_parts_are_highlights_too():
    parts = ["consumer", "admin", "schema", "config", "metrics", "tool", "lag", "locks"]
    campaign = [change(f"Fix share group {part}", day=9 * n) for n, part in enumerate(parts)]
    first = change("Add share groups", lines=2000)
    second = change("Add share group limits", day=80, lines=600)
    assert highlights(first, *campaign, second, change("Fix the menu")) == [first.title, second.title, "Fix the menu"]


def highlights(*changes, said=None):
    return [each.lead.title for each in choose_highlights(accomplishments_of(list(changes), Annotations(said)))]


def test_chores_and_small_upkeep_are_no_highlights():
    bump = change("Bump left-pad", "package.json", kind="dependencies")
    assert highlights(LEAD, bump, change("ci: cache wheels", ".github/workflows/ci.yml")) == [LEAD.title]
    assert highlights(bump) == []


def test_the_user_can_choose_and_drop():
    said = {UNRELATED[3].lead.hash: Annotation(pinned=True), "api#12": Annotation(dropped=True)}
    assert highlights(LEAD, *UNRELATED, said=said) == [each.title for each in (UNRELATED[3], *UNRELATED[:3])]


def test_a_new_title_regroups_nothing():
    later = change("Add partial refunds to the mail", day=9)
    assert groups(retitled(LEAD, "Returns"), later) == [["Returns", later.title]]


def test_a_follow_up_that_the_user_chose_leads_its_group():
    later = change("Fix the cents", "app/refunds.py", day=9, number=13)
    assert groups(LEAD, later, said={"api#13": Annotation(impact="Saved money.")}) == [[later.title, LEAD.title]]
    both = {"api#12": Annotation(pinned=True), "api#13": Annotation(pinned=True)}
    assert groups(LEAD, later, said=both) == [[LEAD.title], [later.title]]
