import pytest

from engineer_brain.core.records.findings import TicketParent
from engineer_brain.insight.changes.footprint import role_of
from tests.insight.changes.made import change
from tests.reports.records import pull, ticket

CODE = "app/refunds.py"
EPIC = TicketParent("PAY-1", "Refunds", "https://jira.example.com/browse/PAY-1")


@pytest.mark.parametrize(
    ("better", "reason"),
    [
        (change("feat: round refunds", CODE), "feature"),
        (change("fix!: round refunds", CODE), "breaking"),
        (change("fix: round refunds against XSS", CODE), "security"),
        (change("fix: round refunds by default", CODE), "behaviour"),
        (change("Stabilize `--refund`", CODE), "stabilised"),
        (change("Remove `--refund`", CODE), "behaviour"),
        (change("fix: round refunds", CODE, body="This is a breaking change."), "breaking"),
        (change("fix: round refunds", CODE, "CHANGELOG.md"), "changelog"),
        (change("fix: round refunds", CODE, "docs/refunds.md"), "docs"),
        (change("fix: round refunds", CODE, new=True), "new_files"),
        (change("fix: round refunds", CODE, lines=400), "size"),
        (change("fix: round refunds", CODE, body="Closes #4"), "issue"),
        (change("fix: round refunds", CODE, pull=pull(labels=("enhancement",))), "label"),
        (change("fix: round refunds", CODE, pull=pull(comments=30)), "discussion"),
        (change("fix: round refunds", CODE, ticket=ticket(parent=EPIC)), "epic"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_evidence_lifts_a_change(better, reason):
    assert better.weight > change("fix: round refunds", CODE).weight
    assert better.has(reason)


def test_generated_files_add_no_size():
    plain = change("Add refunds", CODE, lines=300)
    assert change("Add refunds", CODE, "dist/app.min.js", "uv.lock", lines=300).weight == plain.weight


def test_a_small_feature_for_users_beats_a_large_one_for_the_build():
    assert change("Add refunds", CODE).weight > change("Add a release script", "scripts/release.py", lines=900).weight


def test_large_internal_work_beats_a_small_fix():
    assert change("refactor: split the ledger", CODE, lines=1500).weight > change("fix: round refunds", CODE).weight


def test_an_author_can_mark_a_change_as_minor():
    assert change("MINOR: Add refunds", CODE).weight < change("Add refunds", CODE).weight


def test_directed_work_ranks_as_ones_own_and_a_co_authored_change_lower():
    own = change("Add refunds", CODE)
    assert change("Add refunds", CODE, kind="co_authored", agent="Copilot").weight == own.weight
    assert change("Add refunds", CODE, kind="co_authored").weight < own.weight


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("HISTORY.rst", "changelog"),
        ("newsfragments/12.added.md", "changelog"),
        (".changeset/red-fox.md", "changelog"),
        ("app/history.py", "product"),
        ("app/changes/view.py", "product"),
        ("benchmarks/run.py", "tooling"),
        ("yarn.lock", "other"),
    ],
)
def test_the_role_of_a_file(path, role):
    assert role_of(path) == role
