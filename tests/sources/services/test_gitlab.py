"""GitLab's own traps."""

import time
from datetime import date

import pytest

from engineer_brain.core.clock import Window, parse_moment
from tests.sandbox import LONG_AGO, NOW, YESTERDAY
from tests.sources.services.fake_gitlab import NOT_FOUND, FakeGitLab, asks
from tests.sources.services.fake_host import gathered, numbers, whole
from tests.stand_in import Reply, StandIn


@pytest.fixture
def gitlab():
    with FakeGitLab() as server:
        yield server


def approve(gitlab, repository, number, when=YESTERDAY):
    gitlab.pull(repository, number, author="robin", reviews=[("sam", "approved", when)])


def reviewed(found):
    return numbers(review.pull_request for review in found.reviews)


def test_a_server_under_a_path_with_nested_groups(gitlab, monkeypatch):
    gitlab.root, gitlab.web = "/gitlab", "https://example.com/gitlab"
    monkeypatch.setenv("GITLAB_URL", f"{gitlab.url}/gitlab/api/v4/")
    gitlab.pull("acme/platform/api", 3)
    (pull,) = whole(gitlab, owners=("acme",)).pull_requests
    assert (pull.repository, pull.repository_url) == ("acme/platform/api", f"{gitlab.web}/acme/platform/api")
    assert pull.additions == 10


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "UTC", "Pacific/Pago_Pago"])
def test_the_first_and_last_moment_count_although_both_dates_are_exclusive(gitlab, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    for number, when in enumerate(["15T23:59", "16T00:00", "16T23:59", "17T00:00"]):
        approve(gitlab, "acme/api", number, f"2026-06-{when}")
    gitlab.pull("acme/api", 9, merged="2026-06-16T00:00")
    found = whole(gitlab, window=Window(date(2026, 6, 16), parse_moment("2026-06-16")))
    assert (reviewed(found), numbers(found.pull_requests)) == ([1, 2], [9])


def test_merges_and_other_notes_are_no_reviews(gitlab):
    gitlab.pull("acme/api", 1, author="robin", merged=YESTERDAY)
    notes = [{"noteable_type": "Issue"}, {"noteable_type": "Commit"}, {"noteable_type": "MergeRequest", "system": True}]
    for note in notes:
        event = gitlab.event("acme/api", "sam", "commented", YESTERDAY, target_iid=1, note={"noteable_iid": 1, **note})
        gitlab.other_events.append(event)
    assert whole(gitlab).reviews == []


def test_an_empty_page_of_events_is_not_the_last(gitlab):
    for number in range(1, 101):
        approve(gitlab, "secret/plans", number, NOW)
    approve(gitlab, "acme/api", 200)
    gitlab.hidden = {"secret/plans"}
    assert reviewed(whole(gitlab, "reviews")) == [200]


@pytest.mark.parametrize("paging", [{"links_to": None}, {"page_numbers": False}], ids=["numbers", "links"])
def test_either_kind_of_paging_serves(gitlab, paging):
    vars(gitlab).update(paging)
    for number in range(101):
        approve(gitlab, "acme/api", number)
    assert reviewed(whole(gitlab, "reviews")) == list(range(101))


@pytest.mark.parametrize(("page_numbers", "expected"), [(True, ("ok", 101)), (False, ("partial", 100))])
def test_a_paging_link_to_another_host_is_not_followed(gitlab, page_numbers, expected):
    for number in range(101):
        gitlab.pull("acme/api", number, closed=YESTERDAY)
    with StandIn(lambda request: []) as elsewhere:
        gitlab.links_to, gitlab.page_numbers = elsewhere.url, page_numbers
        found, status, _ = gathered(gitlab, "pull_requests")
    assert (status, len(found.pull_requests)) == expected
    assert elsewhere.requests == []


@pytest.mark.parametrize("subject", ["reviews", "releases"])
def test_events_older_than_three_years_are_missed_only_by_an_account_that_old(gitlab, subject):
    ever = Window.all_time(parse_moment(NOW))
    whole(gitlab, subject, window=ever)
    gitlab.joined = "2015-01-01T00:00:00Z"
    _, status, said = gathered(gitlab, subject, window=ever)
    assert status == "partial"
    assert "three years" in said


def test_a_token_that_may_not_read_events_still_gives_merge_requests(gitlab):
    gitlab.pull("acme/api", 1)
    gitlab.trap = lambda request: Reply({"error": "insufficient_scope"}, 403) if asks("/events")(request) else None
    found, status, said = gathered(gitlab)
    assert (status, numbers(found.pull_requests)) == ("partial", [1])
    assert "insufficient_scope" in said


def test_a_merge_request_whose_details_are_hidden_is_kept_and_named(gitlab):
    gitlab.pull("acme/api", 1, checks="failing")
    gitlab.pull("acme/api", 2, checks="failing")
    gitlab.trap = lambda request: NOT_FOUND if asks("/1/approvals")(request) else None
    found, status, said = gathered(gitlab, "pull_requests")
    assert (status, {pull.number: pull.checks for pull in found.pull_requests}) == ("partial", {1: None, 2: "failing"})
    assert "acme/api!1" in said


def test_a_locked_merge_request_is_open(gitlab):
    def locking(request):
        reply = gitlab.serve(request)
        for item in reply.body if asks("/merge_requests")(request) else ():
            item["state"] = "locked"
        return reply

    gitlab.pull("acme/api", 1)
    gitlab.trap = locking
    assert [(pull.state, pull.closed) for pull in whole(gitlab, "pull_requests").pull_requests] == [("open", None)]


def test_without_graphql_the_size_is_the_count_of_files(gitlab):
    gitlab.pull("acme/api", 1, files=5000)
    gitlab.trap = lambda request: NOT_FOUND if asks("/graphql")(request) else None
    (pull,) = whole(gitlab).pull_requests
    assert (pull.files, pull.additions) == (1000, None)


def test_only_a_request_to_the_reviewer_restarts_their_wait(gitlab):
    notes = [
        {"body": "requested review from @kim and removed review request for @sam", "system": True, "created_at": NOW},
        {"body": "requested review from @sam", "system": False, "created_at": NOW},
        {"body": "requested review from @sam.b", "system": True, "created_at": NOW},
        {"body": "requested review from @kim, @sam, and @lee", "system": True, "created_at": YESTERDAY},
    ]
    gitlab.pull("acme/api", 1, author="robin", asked={"sam": LONG_AGO})
    gitlab.trap = lambda request: notes if asks("/notes")(request) else None
    assert [pull.review_requested for pull in whole(gitlab).review_requests] == [parse_moment(YESTERDAY)]


def test_a_rate_limit_stops_further_requests(gitlab):
    for number in range(40):
        gitlab.pull("acme/api", number)
    limit = Reply("Retry later", 429, {"Retry-After": 60, "RateLimit-Remaining": 0})
    gitlab.trap = lambda request: limit if asks("/approvals")(request) else None
    found, status, said = gathered(gitlab, "pull_requests")
    assert (status, len(found.pull_requests)) == ("partial", 40)
    assert "rate limit" in said
    assert sum(map(asks("/approvals"), gitlab.requests)) <= 8


def test_a_project_without_releases_is_no_failure(gitlab):
    gitlab.pull("acme/api", 1)
    gitlab.release("acme/web", "v1", YESTERDAY)
    gitlab.trap = lambda request: Reply({}, 403) if asks("/projects/1/releases")(request) else None
    assert [release.tag for release in whole(gitlab).releases] == ["v1"]


def test_archived_projects_are_left_out_where_the_server_ignores_the_filter(gitlab):
    def older_server(request):
        request.query.pop("non_archived", None)
        return Reply({"message": "403 Forbidden"}, 403) if asks("/projects/3")(request) else None

    for number, name in enumerate(["acme/api", "acme/attic", "acme/unknown"]):
        gitlab.pull(name, number, created=LONG_AGO, archived=name == "acme/attic")
        gitlab.pull(name, 10 + number, author="robin", asked={"sam": LONG_AGO}, archived=name == "acme/attic")
    gitlab.trap = older_server
    found = whole(gitlab, "pull_requests", "review_requests")
    assert (numbers(found.pull_requests), numbers(found.review_requests)) == ([0, 2], [10, 12])
