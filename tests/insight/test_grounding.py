"""The check of a model's wording. The cases are model-labelled."""

from engineer_brain.insight.grounding import is_supported, plain_text
from engineer_brain.reports.rewording import Line

ALERT = "Alert when webhooks wait over five minutes"
TWO = "Also: Export invoices as CSV (#3, merged); Page through refunds (#4, merged)"
CASES = {
    Line(ALERT, "done"): {
        "Added an alert for webhooks that wait more than 5 minutes": None,
        "Set up a five-minute alert for waiting webhooks": None,
        "Added an alert for webhooks that wait over fifteen minutes": "figure",
        "Added an alert for webhooks that wait over five hours": "figure",
        f"{ALERT}, halving delays": "figure",
        f"{ALERT}, 40% sooner": "figure",
        f"{ALERT} for OPS-9": "figure",
        f"{ALERT} in PagerDuty": "name",
        f'{ALERT} in "slow lane"': "name",
        f"{ALERT}, see evil.example/x": "name",
        f"{ALERT} @sam": "markup",
        f"{ALERT} :tada:": "markup",
        f"**{ALERT}**": "markup",
        f"{ALERT}\nand more": "markup",
        f"{ALERT} (merged)": "added",
        f"{ALERT}, which delighted customers and saved money": "added",
        "Successfully added an alert for webhooks that wait over five minutes": "added",
        "Robin added an alert for webhooks that wait over five minutes": "name",
        "We added an alert for webhooks that wait over five minutes": None,
        "Added an alert for waiting webhooks": "dropped",
        "Improved monitoring in five minutes": "dropped",
        f"Deployed: {ALERT}": "status",
        "Don't alert when webhooks wait over five minutes": "status",
    },
    Line("Continue: Add retries to the webhook sender", "planned"): {
        "I'll keep adding retries to the webhook sender": None,
        "Will continue to add retries to the webhook sender": None,
        "Added retries to the webhook sender": "status",
        "The webhook sender now retries": "status",
    },
    Line("Upgrade parse_args() to v2.4.0 for SHOP-12", "done"): {
        "For SHOP-12, upgraded parse_args() to v2.4.0": None,
        "Upgraded parse_args() to v2.4.1 for SHOP-12": "figure",
        "Upgraded parse_args() to v2.4.0": "dropped",
    },
    Line("Raise the timeout from 5 to 30", "done"): {
        "Raised the timeout from five to 30": None,
        "Raised the timeout from 30 to 5": "figure",
        "Lowered the timeout from 5 to 30": "status",
        "Will raise the timeout from 5 to 30": "status",
    },
    Line("Co-authored: Quote delivery dates from the carrier", "done"): {
        "Co-authored quoting delivery dates from the carrier": None,
        "Quoted delivery dates from the carrier": "dropped",
    },
    Line("Don't allow cookies to bypass the check", "done"): {
        "Stopped cookies from bypassing the check": None,
        "Allowed cookies to bypass the check": "status",
    },
    Line("Prevent redirects via a backslash", "done"): {
        "Redirects via a backslash no longer work": None,
        "Did not prevent redirects via a backslash": "status",
    },
    Line("Replace polling with webhooks", "done"): {
        "Replaced polling with webhooks": None,
        "Replaced webhooks with polling": "status",
    },
    Line("Cache price lists", "in progress"): {
        "Caching of price lists is in progress": None,
        "Price lists are in the cache": "status",
    },
    Line(TWO, "done"): {
        "Also exported invoices as CSV (#3, merged) and added paging through refunds (#4, merged)": None,
        "Also paged through refunds (#3, merged) and exported invoices (#4, merged)": "dropped",
        "Also exported invoices as CSV and paged through refunds": "dropped",
    },
}


def test_a_wording_passes_only_if_it_says_what_the_line_does():
    for line, expected in CASES.items():
        assert line.fault_in(line.text) is None
        assert {wording: line.fault_in(wording) for wording in expected} == expected


def test_a_statement_may_reword_its_passage_but_not_reverse_it():
    passage = """table.copy(rename=...) now preserves indexes (commit in shop, 2026-08-12)
    Refunds are not retried, because the bank charges twice. We moved from Redis to Postgres."""
    expected = {
        "Since August 2026, table.copy() preserves indexes.": True,
        "On Aug 12th, 2026 `table.copy` began to preserve indexes [1].": True,
        "Indexes are preserved since 12 August.": True,
        "Indexes are preserved since 13 August 2026.": False,
        "Indexes are preserved since August 12, 2025.": False,
        "Indexes are preserved since July 2026.": False,
        "table.move() preserves indexes.": False,
        "Refunds aren't retried.": True,
        "The bank charges twice.": True,
        "Refunds are retried.": False,
        "The team moved to Postgres from Redis.": True,
        "The team moved from Postgres to Redis.": False,
    }
    assert {text: is_supported(plain_text(text, passage), passage) for text in expected} == expected
