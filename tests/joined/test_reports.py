"""What the services add to `scan`, `quarterly` and `doctor`."""

import csv
import json

import jsonschema

from engineer_brain import scan, to_dict
from engineer_brain.operations.doctor import doctor
from engineer_brain.operations.quarterly import quarterly
from engineer_brain.operations.run import begin
from engineer_brain.reports.review.formats import as_csv, as_markdown
from tests.sandbox import NOW, PROJECT, YESTERDAY, files_under


def review(quarter="2026-Q2"):
    return quarterly(begin(as_of=NOW), quarter)


def numbers(result):
    return {figure.name: (figure.value, figure.previous) for figure in result.numbers}


def test_scan_lists_each_service_and_writes_nothing(box, day, github):
    before = files_under(box.root)
    document = to_dict(scan(as_of=NOW))
    assert files_under(box.root) == before
    jsonschema.validate(document, json.loads((PROJECT / "docs/schemas/scan.json").read_text()))
    found = document["github"]
    assert [(each["repository"], each["number"], each["state"]) for each in found["authored_prs"]] == [
        ("acme/api", 16, "open"),
        ("acme/api", 12, "merged"),
        ("acme/infra", 3, "merged"),
        ("acme/web", 40, "open"),
    ]
    assert [each["number"] for each in found["reviews"]] == [41, 15]
    assert found["releases"][0]["tag"] == "v1.4.0"
    assert len(document["jira"]["tickets"]) == 6
    assert document["linear"] == {"available": False, "tickets": []}
    assert [each["title"] for each in document["gcal"]["events"]] == [
        "Payments workshop",
        "Refunds demo",
        "Out of office",
    ]
    assert document["velocity"]["total"] == 4, "the squashed commits count once"
    github.expire_token()
    failed = scan(as_of=NOW)
    assert not failed.github.available
    assert "GitHub: not checked" in begin().templates.render("scan.j2", scan=failed)


def test_a_week_out_of_office_is_no_downward_trend(api, calendar):
    for day in "3456":
        api.commit(f"Work {day}", at=f"2026-06-0{day}T10:00")
    assert scan(as_of=NOW).velocity.trend == "down"
    calendar.add("Away", "2026-06-10", "2026-06-16", eventType="outOfOffice")
    assert scan(as_of=NOW).velocity.trend == "steady"


def test_the_review_counts_pull_requests_reviews_and_tickets(day, github, jira):
    github.pull("acme/api", 2, author="kim", reviews=[("sam", "approved", "2026-01-20T10:00")], updated=YESTERDAY)
    jira.add("PAY-1", "Long done", "Done", completed="2026-01-20T10:00")
    jira.add("PAY-2", "Dropped", "Won't Do")
    result = review()
    expected = {"changes": (2, 0), "pull_requests": (2, 0), "reviews": (2, 1), "tickets": (2, 1), "releases": (1, 0)}
    assert numbers(result).items() >= expected.items()
    text = as_markdown(result, begin().templates)
    assert "reviewed 2 changes by others and completed 2 tickets." in text
    assert [text.count(title) for title in ("partial refunds", "Rotate the", "Cache exchange", "Rework")] == [1] * 4


def test_a_failed_service_is_not_zero_in_a_review(api, github):
    github.expire_token()
    result = review()
    assert numbers(result)["reviews"] == numbers(result)["tickets"] == (None, None)
    text = as_markdown(result, begin().templates)
    assert "| Changes reviewed | not checked |" in text
    assert "**Not checked, or only in part: GitHub.**" in text
    assert "Tickets completed" not in text
    assert "not_checked,,,,,GitHub" in as_csv(result)


def test_part_of_an_answer_gives_a_lower_bound(api, github):
    github.pull("acme/api", 1, merged=YESTERDAY)
    github.behind_sso = {"other"}
    assert "| Pull requests merged | at least 1 | not checked |  |" in as_markdown(review(), begin().templates)


def test_titles_stay_text_in_a_review(api, github, jira):
    title = "=1+1 <b>[a](b)"
    github.pull("acme/api", 1, title, merged=YESTERDAY)
    github.pull("acme/api", 2, title, author="kim", reviews=[("sam", "approved", YESTERDAY)])
    jira.add("PAY-1", title, "Done")
    result = review()
    rows = {row["section"]: row["title"] for row in csv.DictReader(as_csv(result).splitlines())}
    assert rows == dict.fromkeys(("accomplishment", "review", "ticket"), f"'{title}")
    assert as_markdown(result, begin().templates).count(r"\<b>\[a\](b)") == 3


def test_doctor_gives_each_service_its_fix_and_writes_nothing(box, api, github, jira, monkeypatch):
    monkeypatch.setenv("GITLAB_URL", github.url)
    github.expire_token()
    before = files_under(box.root)
    health = doctor(as_of=NOW)
    assert files_under(box.root) == before
    services = {service.name: service for service in health.services}
    assert [service.status for service in health.services] == ["failed", "off", "ok", "off", "off"]
    assert "GH_ENTERPRISE_TOKEN" in services["github"].fix
    assert "GITLAB_TOKEN" in services["gitlab"].fix
    assert services["jira"].fix is None
    assert "login linear" in services["linear"].fix
    (sources,) = (part for part in health.parts if part.name == "sources")
    assert [finding.level for finding in sources.findings] == ["problem", "advice"]


def test_a_workspace_without_services_asks_none_and_says_why(box, api, github, jira):
    api.commit("feat: add refunds")
    box.configure("services = false")
    for verb in ("sync", "scan", "update", "quarterly", "reflect"):
        box.json(verb)
    for verb in ("prs", "jira", "gcal"):
        assert "Take `services = false` out of" in box.run(verb, code=2).stderr
    assert all("services = false" in service.fix for service in doctor(as_of=NOW).services)
    assert box.run("doctor").stdout.count("services = false") == 1
    assert github.requests == jira.requests == []
