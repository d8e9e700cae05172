"""The check of a model's wording. The cases are model-labelled."""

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
