from hashlib import sha1

import pytest

from engineer_brain.insight.ranking.impact import ImpactFinder
from tests.insight.changes.made import change
from tests.reports.records import pull

WHY = "Support staff can now return part of an order."


def quote(body, *others, **more):
    lead = change("Add partial refunds", body=body, **more)
    return ImpactFinder([lead, *others]).quote(lead)


@pytest.mark.parametrize(
    "body",
    [
        f"{WHY} Before, they cancelled it and billed the rest again.",
        f"The ledger gets a second column for amounts.\n\n{WHY}\n\nCloses #4\nReviewed-by: Robin <robin@example.com>",
        "Support staff can now return\r\npart of an **order**.",
        "[Support staff](https://example.com/team) can now return part of an order.",
        f"<!-- Say why this allows users to do more. -->\n## Why\n\n{WHY}\n\n## Checklist\n\n- [x] Docs",
        f"## Test plan\n\nThis allows the suite to run 50% faster on every machine.\n\n## Summary\n\n{WHY}",
        f"* add refunds\n\n* fix lint\n\n{WHY}\n\n```\nThis allows code to look like prose to anyone.\n```",
    ],
    ids=["the first", "a later one", "wrapped", "a link", "a template", "a test plan", "a squash"],
)
def test_the_sentence_that_says_why_is_quoted(body):
    assert quote(body) == (WHY, "commit")


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Closes #4\n\nSigned-off-by: Sam Sample <sam@example.com>",
        "Reviewers: Robin Example <robin@example.com>, Kim\n Example <kim@example.com>",
        "This PR adds support for partial refunds.",
        "I'm not sure that this is the right way, but maybe it helps?",
        "Thanks @robin for starting the work on partial refunds.",
        "Add partial refunds. Install the callback and set the ledger flag.",
        "Still needs to be wired into the admin pages and the mails.",
        "Users can now log in with ghp_" + sha1(b"sample").hexdigest()[:36] + " from anywhere.",
    ],
    ids=[
        "nothing",
        "trailers",
        "wrapped reviewers",
        "the title again",
        "a doubt",
        "thanks",
        "a step",
        "what is left",
        "a secret",
    ],
)
def test_nothing_is_invented(body):
    assert quote(body) is None


def test_a_line_that_every_description_has_is_boilerplate():
    line = "By contributing, you allow us to use your work so that all users can benefit."
    assert quote(line, change("Add a", body=line), change("Add b", body=line)) is None


def test_a_changelogs_entry_comes_first_unless_it_repeats_the_title():
    lead = change("Add partial refunds", body=WHY)
    entry = "Orders can be refunded line by line, from the admin pages or through the API."
    assert ImpactFinder([lead]).quote(lead, entry) == (entry, "changelog")
    assert ImpactFinder([lead]).quote(lead, "Added partial refunds.") == (WHY, "commit")


def test_the_pull_request_comes_before_the_commit():
    found = quote("This allows a ledger row to hold two amounts.", pull=pull(description=WHY))
    assert found == (WHY, "pull_request")
