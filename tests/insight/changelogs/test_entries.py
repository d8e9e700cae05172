from dataclasses import replace
from datetime import datetime

import pytest

from engineer_brain.core.records.activity import Commit, Repo, Tag
from engineer_brain.core.text.escaping import Link
from engineer_brain.insight.changelogs.entries import Changelogs
from engineer_brain.insight.changes.change import Change
from tests.reports import records

JUNE = int(datetime(2026, 6, 10).timestamp())
SITE = "https://github.com/acme/api"
HASH = "3fa9c01" + "0" * 33


def entry(text, title="Add refunds", *, path="CHANGELOG.md", tags=(), **facts):
    changelogs = Changelogs()
    changelogs.add(Repo("api", False, SITE, 1), [(path, text)], tags)
    commit = Commit("api", HASH, (), "", "Sam", "sam@example.com", JUNE, 0, JUNE, title, "", "author")
    return changelogs.entry_for(Change("api", "work", title, (commit,), started=JUNE, lead=commit, **facts))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (f"- Refund **any** `Order` ([#12]({SITE}/pull/12))", "Refund any `Order`"),
        (f"* Refund orders by @sam and @robin in [#12]({SITE}/pull/12)", "Refund orders"),
        ("* Refund orders by @sam in #12:\n  in one step.", "Refund orders: in one step."),
        (f"* Refund orders by @sam in {SITE}/pull/12", "Refund orders"),
        (
            "- Refund orders,\n  as [the guide](https://example.com/a_(b)) says. #11, #12",
            "Refund orders, as the guide says.",
        ),
        ("- [FEATURE] API: Refund orders. [#12] (@sam)", "API: Refund orders."),
        ("- [CHANGE] **BREAKING CHANGE** Refund orders. [[PR 12](https://x.example/api/pull/12)]", "Refund orders."),
        ("- #12: `--refund` sorts by [date](x) (not `(#1)`)", "`--refund` sorts by date (not `(#1)`)"),
        ("- --refund is new (GH-12)", "--refund is new"),
        (
            "- :py:meth:`~api.Order.refund` takes ``amount``, see :ref:`refunds <pay>` (:issue:`3`,\n"
            "  :pull:`12`).\n  By `Sam Sample <https://example.com/sam>`_.",
            "`refund` takes `amount`, see refunds.",
        ),
        ("- Refund orders. Thanks, `Sam <https://example.com>`__. (:pr:`12`)", "Refund orders."),
        ("- These went:\n\n  - ``void``\n\n  By `Sam <https://example.com>`_ (:pull:`12`).", "These went"),
        (
            "Refunds are here, and\nthey are quick.\n\nThey took long.\n\nBy @sam in #12.",
            "Refunds are here, and they are quick.",
        ),
        (
            "- **Refund orders** (#12)\n\n  Support had to do each of these by hand.\n\n  More on that.",
            "Refund orders. Support had to do each of these by hand.",
        ),
        ("- Payments\n  - Void orders (#11)\n  - Refund orders (#12)", "Refund orders"),
        ("- Refund orders (3fa9c01)", "Refund orders"),
        ("- " + "Refund all of the orders. " * 30 + "(#12)", ("Refund all of the orders. " * 19).strip()),
    ],
)
def test_an_entry_is_its_plain_words(written, text):
    assert entry(f"# Changelog\n\n## 1.2.0\n\n{written}\n- Void orders (#13)\n", number=12).text == text


@pytest.mark.parametrize(
    ("written", "heading", "rank"),
    [
        ("## 1.2.0\n### Highlights\n- Refunds (#12)", "Highlights", "highlight"),
        ("## [1.2.0]\n### New features\n#### Python 3.14\n- Refunds (#12)", "Python 3.14", "feature"),
        ("## 1.2.0\n### Added\n- **Breaking:** Refunds (#12)", "Added", "breaking"),
        ("## 1.2.0\n### Non-breaking changes\n- Added refunds (#12)", "Non-breaking changes", "other"),
        ("## 1.2.0\n- [BUGFIX] Refunds #12", "1.2.0", "fix"),
        ("## 1.2.0\n- New refunds (#12)", "1.2.0", "feature"),
        ("Version 1.2.0\n\nBug fixes:\n o Refunds (#12)", "Bug fixes", "fix"),
        ("====\nNew\n====\n\n1.3\n---\n\nAdded\n~~~~~\n- X\n\nv1.2.0\n------\n\n- Refunds (#12)", "v1.2.0", "other"),
    ],
)
def test_the_rank_comes_from_the_section_or_tag(written, heading, rank):
    found = entry(written, number=12)
    assert (found.heading, found.rank, found.version) == (heading, rank, "1.2.0")


@pytest.mark.parametrize(
    "written",
    [
        "- Void orders (#120, #112)",
        "- Update the parser ([#12](https://github.com/acme/parser/pull/12), acme/parser#12)",
        "- Fix a crash that was introduced in #12 (#20)",
        "- Colour `#12` grey",
        "```\n- Refunds (#12)\n```",
        "<!--\n- Refunds (#12)\n-->",
        "### New Contributors\n- @sam made their first contribution in #12",
        "## 0.1.0 (2025-01-01)\n- Refunds (#12)",
        "- Add partial refunds of orders (#13)",
    ],
)
def test_what_only_looks_like_a_pull_requests_entry_is_none(written):
    assert entry(written, "Add partial refunds of orders", number=12) is None


def test_on_gitlab_a_number_sign_is_an_issue():
    links = (Link("!12", "https://gitlab.com/acme/api/-/merge_requests/12"),)
    assert entry("- Void orders (#12)\n- Pay back (!12)", number=12, links=links).text == "Pay back"


@pytest.mark.parametrize("ticket", ["#7", "PAY-7"])
def test_an_issue_matches_only_where_the_words_agree_too(ticket):
    written = f"- Orders can be voided ({ticket})\n- Orders can be refunded ({ticket})"
    assert entry(written, "Refund orders", tickets=(ticket,)).text == "Orders can be refunded"
    assert entry(written, "Speed up the tests", tickets=(ticket,)) is None
    assert entry(written, "Changelog for refunded orders", tickets=(ticket,)) is None


@pytest.mark.parametrize(
    ("title", "matches"),
    [
        ("pay: retry a failed refund up to 3 times", True),
        ("pay: retry failed refunds up to 3 times quietly", True),
        ("pay: retry a failed refund up to 5 times", False),
        ("pay: retry a failed charge up to 3 times", False),
        ("Revert pay: retry a failed refund up to 3 times", False),
        ("pay: cleanups", False),
    ],
)
def test_a_title_matches_only_its_near_copy(title, matches):
    written = "api 1.2.0\n\n o pay: retry a failed refund up to 3 times [4]\n o pay: cleanups [5]\n"
    assert bool(entry(written, title)) == matches


def test_a_title_does_not_match_the_same_words_about_another_part():
    changelogs = Changelogs()
    changelogs.add(Repo("api", False, SITE, 1), [("NEWS", "- examples: fix typos in comments")])
    lead = replace(records.commit(), subject="lib: fix typos in comments")
    assert changelogs.entry_for(records.change("fix typos in comments", scope="lib", lead=lead)) is None


def test_a_title_that_recurs_matches_the_first_release_after_the_work():
    written = "".join(f"## 1.{minor}\n- Update the tax tables\n" for minor in (3, 2, 1))
    tags = [Tag("api", f"v1.{minor}", HASH, JUNE + days * 86_400, False) for minor, days in ((1, -9), (2, 9), (3, 40))]
    assert entry(written, "Update the tax tables", tags=tags).version == "1.2"


def test_a_fragment_is_named_for_its_number_and_kind():
    found = entry("Refund orders.\n", path="newsfragments/12.added.md", number=12)
    assert (found.text, found.rank) == ("Refund orders.", "feature")
