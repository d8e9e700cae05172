"""GitHub's own traps."""

import time
from datetime import datetime, timedelta

import pytest

from engineer_brain.sources.services.github.client import endpoint
from tests.sandbox import LONG_AGO, YESTERDAY
from tests.sources.services.fake_github import FakeGitHub, asks, errors, page
from tests.sources.services.fake_host import gathered, numbers, whole
from tests.stand_in import HANG, Reply


@pytest.fixture
def github():
    with FakeGitHub() as server:
        yield server


def fill(github, count, minutes_apart=1):
    for number in range(1, count + 1):
        created = datetime(2026, 5, 1) + timedelta(minutes=number // 3 * minutes_apart)
        github.pull("acme/api", number, author="robin", created=created.isoformat(), reviews=[MY_REVIEW])


def reviewed(found):
    return numbers(review.pull_request for review in found.reviews)


MY_REVIEW = ("sam", "approved", YESTERDAY)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com", "https://api.github.com/graphql"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://code.example.com:8443", "https://code.example.com:8443/api/graphql"),
        ("https://api.example.com/api/v3/", "https://api.example.com/api/graphql"),
        ("https://github.com.example.com", "https://github.com.example.com/api/graphql"),
    ],
)
def test_each_kind_of_host_has_its_endpoint(address, expected):
    assert endpoint(address) == expected


def test_the_token_may_come_from_gh(github, box, monkeypatch):
    program = box.home / "gh"
    program.write_text(f'#!/bin/sh\n[ "$*" = "auth token --hostname {github.url[7:]}" ] && echo {github.token}\n')
    program.chmod(0o755)
    monkeypatch.delenv("GH_ENTERPRISE_TOKEN")
    monkeypatch.setenv("GH_PATH", str(program))
    github.pull("acme/api", 1)
    assert numbers(whole(github).pull_requests) == [1]


def test_a_bots_token_is_refused(github):
    github.user = "github-actions[bot]"
    _, status, said = gathered(github)
    assert status == "failed"
    assert "not to a person" in said


@pytest.mark.parametrize("size", [{}, {"first": 0}, {"first": 101}, {"first": 1, "last": 1}])
def test_the_stand_in_demands_a_page_size(size):
    with pytest.raises(AssertionError):
        page([], **size)


def test_a_search_goes_on_past_a_thousand_results(github):
    fill(github, 1030)
    assert reviewed(whole(github, "reviews")) == list(range(1, 1031))


def test_a_search_that_cannot_be_split_is_partial(github):
    github.search_cap = 10
    fill(github, 14, minutes_apart=0)
    found, status, said = gathered(github, "reviews")
    assert (status, len(found.reviews)) == ("partial", 10)
    assert "4 pull requests that it did not list" in said


@pytest.mark.parametrize("status", [502, 504])
def test_a_page_that_times_out_is_asked_for_again_smaller(github, status):
    fill(github, 30)
    github.trap = lambda request: Reply("", status) if request.json["variables"].get("first", 0) > 15 else None
    assert reviewed(whole(github, "reviews")) == list(range(1, 31))


def over_resource_limits(data):
    error = {"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Resource limits for this query exceeded."}
    return {"data": data, "errors": [error]}


def page_sizes(github):
    return [request.json["variables"]["first"] for request in github.requests if asks("Reviewed")(request)]


def test_a_slow_page_is_asked_for_smaller_before_the_deadline(github):
    fill(github, 7)
    github.trap = lambda request: HANG if request.json["variables"].get("first", 0) > 5 else None
    assert reviewed(whole(github, "reviews", seconds=3)) == list(range(1, 8))
    assert page_sizes(github) == [20, 5, 5]


def test_pages_grow_until_one_is_over_the_resource_limits(github):
    fill(github, 45)
    cut = over_resource_limits({"search": {"issueCount": 45, "nodes": [None] * 25}})
    github.trap = lambda request: cut if request.json["variables"].get("first", 0) > 20 else None
    assert reviewed(whole(github, "reviews")) == list(range(1, 46))
    assert page_sizes(github) == [20, 40, 10, 10, 10]

    github.trap = lambda request: cut if asks("Reviewed")(request) else None
    _, status, said = gathered(github, "reviews")
    assert status == "failed"
    assert "resource limits" in said
    assert "login" not in said


def test_a_busy_accounts_releases_are_sought_where_it_has_pull_requests(github):
    github.pull("acme/api", 1)
    github.pull("acme/api", 2)
    github.release("acme/api", "v1", YESTERDAY)
    refused = over_resource_limits({"viewer": None})
    github.trap = lambda request: refused if asks("Repositories(")(request) else None
    found, status, said = gathered(github, "releases")
    assert (status, [release.tag for release in found.releases]) == ("partial", ["v1"])
    assert "only where you have pull requests" in said


def test_what_came_before_a_failure_is_kept(github):
    fill(github, 60)
    github.trap = lambda request: Reply("", 502) if request.json["variables"].get("after") else None
    found, status, said = gathered(github, "reviews")
    assert (status, len(found.reviews)) == ("partial", 20)
    assert "HTTP 502" in said


def test_one_hanging_query_spares_the_others(github):
    github.pull("acme/api", 1)
    github.trap = lambda request: HANG if asks("Requested")(request) else None
    found, status, said = gathered(github, seconds=1.5)
    assert (status, numbers(found.pull_requests)) == ("partial", [1])
    assert "did not answer in time" in said


def test_a_cursor_that_stands_still_ends_the_search(github):
    stuck = {"issueCount": 5, "nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": "a"}}
    github.trap = lambda request: {"data": {"search": stuck}} if asks("Reviewed")(request) else None
    _, status, said = gathered(github, "reviews")
    assert status == "failed"
    assert "same page twice" in said


@pytest.mark.parametrize(
    "limit",
    [
        errors("RATE_LIMITED", "Exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 3600),
        errors("RATE_LIMIT", "Exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 3600),
        Reply({"message": "You have exceeded a secondary rate limit."}),
        Reply({"message": "You have exceeded a secondary rate limit."}, 403),
    ],
    ids=["RATE_LIMITED", "RATE_LIMIT", "secondary with 200", "secondary with 403"],
)
def test_a_rate_limit_is_recognised_whatever_its_status(github, limit):
    github.once(limit, asks("Reviewed"))
    _, status, said = gathered(github, "reviews")
    assert (status, len(github.requests)) == ("failed", 2)
    assert "rate limit was reached" in said


def test_a_rate_limit_with_status_200_is_waited_out(github):
    fill(github, 1)
    github.once(errors("RATE_LIMITED", "Exceeded", retry_after=0), asks("Reviewed"))
    assert reviewed(whole(github, "reviews")) == [1]


def test_data_that_comes_with_errors_is_partial(github):
    def one_is_forbidden(request):
        reply = github.serve(request)
        if asks("Reviewed")(request):
            reply.body["data"]["search"]["nodes"][0] = None
            reply.body["errors"] = [{"type": "FORBIDDEN", "message": f"Not accessible by {github.token}"}]
        return reply

    fill(github, 3)
    github.trap = one_is_forbidden
    found, status, said = gathered(github, "reviews")
    assert (status, reviewed(found)) == ("partial", [1, 2])
    assert "Not accessible by [hidden]" in said


def test_errors_without_data_are_a_failure(github):
    github.once(errors("INTERNAL", "Something went wrong"), asks("Reviewed"))
    _, status, said = gathered(github, "reviews")
    assert status == "failed"
    assert "Something went wrong" in said


def test_organisations_behind_single_sign_on_make_it_partial(github):
    github.pull("acme/api", 1)
    github.pull("vault/keys", 2)
    github.behind_sso = {"vault"}
    found, status, said = gathered(github)
    assert (status, numbers(found.pull_requests), said.count("single sign-on")) == ("partial", [1], 1)


@pytest.mark.parametrize(("may_read_teams", "team"), [(True, "acme/payments"), (False, "a team")])
def test_a_request_to_the_users_team_counts(github, may_read_teams, team):
    github.may_read_teams = may_read_teams
    github.pull("acme/api", 1, author="robin", asked={"acme/payments": YESTERDAY, "kim": YESTERDAY})
    github.pull("acme/api", 2, author="robin", asked={"acme/payments": YESTERDAY, "sam": YESTERDAY})
    github.pull("acme/api", 3, author="robin", asked={"acme/design": YESTERDAY})
    found = whole(github).review_requests
    assert {pull.number: pull.reviewers for pull in found} == {1: (team,), 2: ("sam",)}


def test_a_request_that_only_the_search_index_remembers_is_dropped(github):
    def lagging(request):
        if asks("Requested")(request):
            request.json["variables"]["search"] = "sort:created-desc"

    github.pull("acme/api", 1, author="robin", asked={"sam": LONG_AGO}, reviews=[MY_REVIEW])
    github.pull("acme/api", 2, author="robin", asked={"sam": LONG_AGO}, merged=YESTERDAY)
    github.pull("acme/api", 3, author="robin", asked={"sam": LONG_AGO})
    github.trap = lagging
    assert numbers(whole(github).review_requests) == [3]


def test_each_verdict_has_its_name(github):
    for number, verdict in enumerate(["changes_requested", "dismissed"]):
        github.pull("acme/api", number, author="robin", reviews=[("sam", verdict, YESTERDAY)])
    found = {review.pull_request.number: review.verdict for review in whole(github).reviews}
    assert found == {0: "changes_requested", 1: "commented"}


def test_releases_are_sought_in_every_recently_pushed_repository_and_no_further(github):
    for number in range(60):
        github.release(f"acme/new-{number}", "v1", YESTERDAY)
        github.release(f"acme/old-{number}", "v1", LONG_AGO)
    assert len(whole(github, "releases").releases) == 60
    assert sum(map(asks("Repositories"), github.requests)) == 3
