import pytest

from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changes.bundles import Bundle
from engineer_brain.insight.changes.change import Backport
from engineer_brain.insight.changes.facts import cited_references, citing_only, count_by_sort, title_parts
from engineer_brain.insight.changes.progress import ticket_progress
from tests.reports.records import LANDED, change, pull, ticket

TEMPLATES = Templates()


def word(macro, *args):
    return TEMPLATES.phrase("changes.j2", macro, *args)


@pytest.mark.parametrize(
    ("fields", "state", "words", "brief"),
    [
        (
            {"branch": "b", "commits": 2, "days_in_flight": 3},
            "in_progress",
            "2 commits, in progress on b for 3 days",
            "in progress",
        ),
        ({"days_in_flight": 1}, "in_progress", "in progress", "in progress"),
        ({"pull": pull(), "branch": "b"}, "open", "open", "open"),
        ({"pull": pull(), "opened": True}, "opened", "opened", "opened"),
        ({"pull": pull(draft=True), "opened": True}, "draft", "draft", "draft"),
        ({"pull": pull(state="closed", draft=True)}, "closed", "closed unmerged", "closed unmerged"),
        ({"landed_at": LANDED, "branch": "1.x"}, "landed", "landed on 1.x", ""),
        ({"landed_at": LANDED, "number": 12, "commits": 3}, "merged", "merged", ""),
        ({"landed_at": LANDED, "number": 12, "tag": "v1", "branch": "1.x"}, "shipped", "shipped in v1", ""),
    ],
)
def test_the_state_of_a_change(fields, state, words, brief):
    assert change(**fields).state == state
    assert word("state", change(**fields)) == words
    assert word("state", change(**fields), True) == brief


@pytest.mark.parametrize(
    ("title", "type", "scope", "topic", "form", "words"),
    [
        ("reject tokens", "fix", None, None, "label", "Fix: reject tokens"),
        ("reject tokens", "fix", "auth", None, "label_and_scope", "Fix in auth: reject tokens"),
        ("reject tokens", "fix", "auth", "auth", "label", "Fix: reject tokens"),
        ("reject Auth tokens", "fix", "auth", None, "label", "Fix: reject Auth tokens"),
        ("fixes the login", "fix", None, None, "sentence", "Fixes the login"),
        ("cover refunds", "test", None, "tests", "sentence", "Cover refunds"),
        ("add refunds", "feat", "billing", None, "scope_last", "Add refunds, in billing"),
        ("add refunds", "feat", "billing, tax", None, "sentence", "Add refunds"),
        ("add refunds", None, "billing", None, "scope_first", "billing: add refunds"),
        ("api gets refunds", "feat", None, None, "as_written", "api gets refunds"),
    ],
)
def test_a_title_gets_the_label_and_scope_that_it_does_not_say(title, type, scope, topic, form, words):
    titled = change(title, type=type, declared=type is not None, scope=scope)
    assert title_parts(titled, 110, topic).form == form
    assert word("title", titled, 110, topic) == words


def test_references_leave_out_what_the_title_or_topic_gives():
    cited = change("Finish #4, at last", number=12, tickets=("PAY-7", "#4", "#5"))
    assert cited_references(cited) == ["#12", "PAY-7"]
    assert cited_references(cited, "PAY-7") == ["#12"]
    assert cited_references(citing_only(cited, ["PAY-7"])) == ["PAY-7"]
    assert cited_references(change(links=(Link("abc1234", "https://example.com"),))) == ["abc1234"]


@pytest.mark.parametrize(
    ("types", "mix", "tally"),
    [
        (["fix", "fix", "fix"], "uniform", "fixes"),
        (["fix"], "uniform", "a fix"),
        (["feat", "fix", "fix", "chore"], "mixed", "fixes and smaller changes"),
        (["feat", "fix", "docs", "test"], "mixed", "a fix, a docs update and smaller changes"),
        (["chore", None, "ci"], "unsorted", "CI work and smaller changes"),
    ],
)
def test_what_is_counted(types, mix, tally):
    changes = [change(type=type) for type in types]
    assert count_by_sort(changes).mix == mix
    assert word("tally", changes) == tally


def test_the_progress_of_a_ticket():
    changes = [
        change(branch="spike", commits=2),
        change(pull=pull(15, state="closed"), opened=True),
        change(pull=pull(14, draft=True), opened=True),
        change(number=13, landed_at=LANDED, tag="v1", backports=(Backport("1.x", whole=False),)),
        change(number=12, landed_at=LANDED, tag="v1"),
        change(commits=3, landed_at=LANDED, tag="v1"),
    ]
    kinds = [step.kind for step in ticket_progress(changes)]
    assert kinds == ["merged", "opened", "landed", "shipped", "backported", "unmerged", "closed"]
    assert word("progress", changes) == (
        "merged #12 and #13, opened draft #14, landed 3 commits, shipped in v1, partly backported to 1.x, "
        "2 commits on spike, 1 commit on #15 (closed unmerged)"
    )


def test_progress_in_several_repositories_names_them():
    changes = (change(number=12, landed_at=LANDED, ticket=ticket()), change(repo="web"))
    assert word("line", Bundle("tracked", changes)) == "PAY-7 Refunds: merged #12 in api, 1 commit in progress in web"


@pytest.mark.parametrize(
    ("kind", "count", "form"),
    [
        ("release", 1, "releases"),
        ("typos", 1, "single"),
        ("typos", 2, "housekeeping"),
        ("dependencies", 2, "dependencies"),
        ("ticket", 2, "topic"),
        ("tracked", 1, "tracked"),
        ("elsewhere", 1, "elsewhere"),
    ],
)
def test_the_form_of_a_line(kind, count, form):
    assert Bundle(kind, (change(),) * count).form == form
