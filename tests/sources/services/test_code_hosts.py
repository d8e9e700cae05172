"""What holds for GitHub and GitLab alike."""

from datetime import date

import pytest

from engineer_brain.connections.connection import Deadline
from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.services import SERVICES
from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.services import gather
from engineer_brain.sources.services.protocol import load_service
from tests.sandbox import LONG_AGO, NOW, YESTERDAY
from tests.sources.services.fake_github import FakeGitHub
from tests.sources.services.fake_gitlab import FakeGitLab
from tests.sources.services.fake_host import gathered, numbers, whole
from tests.stand_in import HANG, Reply, StandIn

MONDAY = "2026-06-15T09:00"
TODAY = "2026-06-17T09:00"


@pytest.fixture(params=[FakeGitHub, FakeGitLab], ids=["github", "gitlab"])
def host(request):
    with request.param() as server:
        yield server


def test_the_token_names_its_user(host):
    assert load_service(SERVICES[host.name]).whoami(host.connection, Deadline.after(8)) == "sam"


def test_authored_are_the_open_ones_and_those_touched_in_the_window_each_once(host):
    host.pull("acme/api", 1, created=LONG_AGO)
    host.pull("acme/api", 2)
    host.pull("acme/api", 3, created=LONG_AGO, merged="2026-06-16T00:00")
    host.pull("acme/api", 4, closed=TODAY)
    host.pull("acme/api", 5, merged="2026-06-15T23:59")
    host.pull("acme/api", 6, author="robin")
    host.pull("acme/old", 7, created=LONG_AGO, archived=True)
    found = whole(host).pull_requests
    assert sorted((pull.number, pull.state) for pull in found) == [
        (1, "open"),
        (2, "open"),
        (3, "merged"),
        (4, "closed"),
    ]


def test_only_the_users_own_have_a_description_labels_and_comments(host):
    written = "<!-- Say why.\r\n" + "Be brief. " * 500 + "-->\r\nRefunds took days.\r\n\r\nNow they don't."
    host.pull("acme/api", 1, merged=YESTERDAY, description=written, labels=["security", "api"], comments=7)
    host.pull("acme/api", 2, description="word " * 2000)
    host.pull("acme/api", 3)
    host.pull("acme/api", 4, author="robin", description="Private", asked={"sam": YESTERDAY})
    host.pull("acme/api", 5, author="robin", description="Private", reviews=[("sam", "approved", YESTERDAY)])
    found = whole(host)
    full, long, bare = sorted(found.pull_requests, key=lambda pull: pull.number)
    assert full.description == "Refunds took days.\n\nNow they don't."
    assert (full.labels, full.comments) == (("security", "api"), 7)
    assert long.description == "word " * 798 + "word…"
    assert (bare.description, bare.labels, bare.comments) == ("", (), 0)
    assert (found.review_requests[0].description, found.reviews[0].pull_request.description) == ("", "")


def test_a_description_is_cached_for_a_report_and_is_in_no_other_file_or_document(host, box):
    box.repo("api").commit("Add refunds")
    host.pull("acme/api", 1, merged=YESTERDAY, description="Refunds took days.", labels=["security"])
    host.pull("acme/api", 2, description="Refunds took days.")

    def files_that_quote():
        files = [file for file in box.root.rglob("*") if file.is_file()]
        return [file for file in files if b"Refunds took days" in file.read_bytes()]

    for command in ("scan", "prs"):
        printed = box.run(command, "--json", "--as-of", NOW).stdout
        assert "acme/api" in printed
        assert "Refunds took days" not in printed
    assert files_that_quote() == []

    box.run("update", "--as-of", NOW)
    assert "security" in next(box.root.rglob("services.json")).read_text()
    assert [file.parent.name for file in files_that_quote()] == ["services"]  # the last 92 days, not all history
    window = Window.of_days(30, parse_moment(NOW))
    offline = gather.start(window, Settings(), ("pull_requests", "reviews"), offline=True).result()
    assert [pull.description for pull in offline.findings.pull_requests] == ["Refunds took days."] * 2


def test_a_merged_one_names_its_commits_and_the_one_that_merged_it(host):
    hashes = [f"{n:040x}" for n in range(230)]
    host.pull("acme/api", 12, "Refunds", merged=YESTERDAY, commits=hashes, merge_commit="f" * 40, branch="pay-7")
    (pull,) = whole(host).pull_requests
    assert pull.commits == (*hashes, "f" * 40)
    assert (pull.repository, pull.repository_url) == ("acme/api", f"{host.web}/acme/api")
    assert (pull.source, pull.title, pull.branch, pull.closed) == (
        host.name,
        "Refunds",
        "pay-7",
        parse_moment(YESTERDAY),
    )


@pytest.mark.parametrize("checks", [None, "passing", "failing", "pending"])
def test_an_open_one_has_its_size_and_checks(host, checks):
    host.pull("acme/api", 1, checks=checks, additions=120, deletions=30, files=4)
    (pull,) = whole(host, "pull_requests").pull_requests
    assert (pull.checks, pull.additions, pull.deletions, pull.files) == (checks, 120, 30, 4)


OBJECTION = ("robin", "changes_requested", YESTERDAY)
APPROVAL = ("robin", "approved", YESTERDAY)
BOTH = {"robin": MONDAY, "kim": MONDAY}


@pytest.mark.parametrize(
    ("facts", "review", "since", "reviewers"),
    [
        ({}, None, None, ()),
        ({"asked": {"robin": MONDAY, "kim": TODAY}}, "awaited", MONDAY, ("robin", "kim")),
        ({"asked": BOTH, "draft": True}, None, None, ()),
        ({"asked": BOTH, "ready": TODAY}, "awaited", TODAY, ("robin", "kim")),
        ({"asked": BOTH, "reviews": [OBJECTION]}, "changes_requested", None, ("robin",)),
        ({"asked": {"robin": TODAY}, "reviews": [OBJECTION]}, "awaited", TODAY, ("robin",)),
        ({"asked": BOTH, "reviews": [APPROVAL]}, "approved", None, ()),
        ({"asked": BOTH, "reviews": [APPROVAL], "approvals_required": 2}, "awaited", MONDAY, ("kim",)),
        ({"asked": {"robin": MONDAY}, "reviews": [("robin", "commented", TODAY)]}, None, None, ()),
    ],
    ids=["unasked", "asked", "draft", "undrafted", "objected", "asked again", "approved", "one of two", "commented"],
)
def test_how_the_review_of_an_open_one_stands(host, facts, review, since, reviewers):
    host.pull("acme/api", 1, created=LONG_AGO, **facts)
    (pull,) = whole(host, "pull_requests").pull_requests
    assert (pull.review, pull.review_requested, pull.reviewers) == (review, since and parse_moment(since), reviewers)


def test_a_review_is_dated_by_when_the_user_gave_it(host):
    def theirs(number, *reviews, **facts):
        host.pull("acme/api", number, author="robin", created=LONG_AGO, reviews=list(reviews), **facts)

    theirs(1, ("sam", "approved", LONG_AGO), updated=TODAY)
    theirs(2, ("sam", "approved", "2026-06-16T00:00"), updated="2026-09-01T09:00")
    theirs(3, ("sam", "approved", "2026-06-15T23:59"), updated=TODAY)
    theirs(4, ("sam", "commented", NOW), ("sam", "approved", "2026-06-17T10:01"))
    theirs(5, ("sam", "pending", TODAY))
    theirs(6, ("kim", "approved", TODAY))
    host.pull("acme/api", 7, reviews=[("sam", "commented", TODAY)])
    found = sorted((r.pull_request.number, r.verdict, r.submitted) for r in whole(host).reviews)
    assert found == [(2, "approved", parse_moment("2026-06-16T00:00")), (4, "commented", parse_moment(NOW))]


def test_a_days_replies_are_one_review_and_each_day_has_its_own(host):
    replies = [("sam", "commented", f"2026-06-16T{12 + n // 60}:{n % 60:02}") for n in range(130)]
    given = [("sam", "approved", YESTERDAY), *replies, ("sam", "commented", TODAY)]
    host.pull("acme/api", 1, author=None, reviews=given)
    found = [(r.verdict, r.submitted.day, r.pull_request.author) for r in whole(host, "reviews").reviews]
    assert found == [("approved", 16, "ghost"), ("commented", 17, "ghost")]


def test_requests_are_those_that_the_user_has_yet_to_answer(host):
    def theirs(number, asked, *reviews, **facts):
        host.pull("acme/web", number, author="robin", created=LONG_AGO, asked=asked, reviews=list(reviews), **facts)

    theirs(1, {"kim": LONG_AGO, "sam": MONDAY}, additions=300, checks="failing")
    theirs(2, {"sam": MONDAY}, ("sam", "approved", YESTERDAY))
    theirs(3, {"sam": MONDAY}, ("sam", "commented", YESTERDAY))
    theirs(4, {"sam": TODAY}, ("sam", "changes_requested", MONDAY))
    theirs(5, {"sam": MONDAY}, merged=TODAY)
    theirs(6, {"kim": MONDAY})
    host.pull("acme/attic", 7, author="robin", asked={"sam": MONDAY}, archived=True)
    host.pull("acme/web", 8, asked={"sam": MONDAY})
    first, again = sorted(whole(host).review_requests, key=lambda pull: pull.number)
    assert (first.number, first.review_requested, first.reviewers) == (1, parse_moment(MONDAY), ("sam",))
    assert (first.additions, first.checks, first.author) == (300, "failing", "robin")
    assert (again.number, again.review_requested) == (4, parse_moment(TODAY))


def test_releases_are_the_users_own_by_their_day_of_publication(host):
    host.release("acme/api", "v1", "2026-06-15T23:00")
    host.release("acme/api", "v2", YESTERDAY, committed="2026-06-12T09:00")
    host.release("acme/api", "v3", YESTERDAY, author="robin")
    host.release("acme/api", "draft", None)
    host.release("acme/api", "upcoming", "2026-06-18T09:00")
    (release,) = whole(host).releases
    assert (release.repository, release.tag, release.published) == ("acme/api", "v2", parse_moment(YESTERDAY))
    assert release.url.startswith(f"{host.web}/acme/api/")
    assert release.url.endswith("/v2")


def test_every_list_is_read_to_its_end(host):
    for number in range(1, 106):
        host.pull("acme/api", number, closed=YESTERDAY)
        host.pull("acme/web", number, author="robin", reviews=[("sam", "approved", YESTERDAY)])
        host.release("acme/api", f"v{number}", YESTERDAY)
    found = whole(host)
    assert numbers(found.pull_requests) == numbers(r.pull_request for r in found.reviews) == list(range(1, 106))
    assert len({release.tag for release in found.releases}) == len(found.releases) == 105


def test_owners_keep_side_projects_out(host):
    for name in ("acme/api", "acme-labs/api", "sam/toy"):
        host.pull(name, 1)
        host.pull(name, 2, author="robin", asked={"sam": TODAY}, reviews=[("sam", "commented", YESTERDAY)])
        host.release(name, "v1", YESTERDAY)
    found = whole(host, owners=("ACME",))
    kept = [*found.pull_requests, *found.review_requests, *found.releases, *(r.pull_request for r in found.reviews)]
    assert [each.repository for each in kept] == ["acme/api"] * 4


def test_a_past_window_ignores_what_came_later(host):
    host.pull("acme/api", 1, created="2026-03-02T09:00", merged="2026-04-02T09:00")
    host.pull("acme/api", 2, created="2026-04-01T00:00")
    march = Window(date(2026, 3, 1), parse_moment("2026-03-31"))
    assert [(pull.number, pull.state) for pull in whole(host, window=march).pull_requests] == [(1, "open")]


def test_an_expired_token_is_a_failure_and_not_an_empty_day(host):
    host.expire_token()
    _, status, said = gathered(host)
    assert status == "failed"
    assert "expired" in said
    assert f"login {host.name}" in said


def test_a_hanging_host_is_named(host):
    host.trap = lambda request: HANG
    _, status, said = gathered(host, seconds=0.2)
    assert (status, said.lower().partition(".")[0]) == ("failed", f"{host.name} did not answer in time")


@pytest.mark.parametrize("body", ["<html>Sign in</html>", [], {}, {"data": {"viewer": 1}}, None])
def test_an_answer_of_the_wrong_shape_is_a_failure(host, body):
    host.trap = lambda request: Reply(body)
    _, status, said = gathered(host)
    assert status == "failed"
    assert "bug" not in said


def test_a_short_rate_limit_is_waited_out_and_a_long_one_reported(host):
    host.pull("acme/api", 1)
    host.once(Reply("Retry later", 429, {"Retry-After": 0}))
    assert numbers(whole(host).pull_requests) == [1]
    host.requests.clear()
    host.trap = lambda request: Reply("Retry later", 429, {"Retry-After": 600})
    _, status, said = gathered(host)
    assert (status, len(host.requests)) == ("failed", 1)
    assert "rate limit" in said
    assert "10 minutes" in said


def test_the_token_does_not_follow_a_redirect_to_another_host(host):
    with StandIn(lambda request: {}) as elsewhere:
        host.trap = lambda request: Reply("", 307, {"location": elsewhere.url + request.path})
        _, status, said = gathered(host)
    assert (status, elsewhere.requests) == ("failed", [])
    assert "another host" in said
