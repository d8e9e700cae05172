"""`catchup`, on real repositories."""

import os

import pytest

from engineer_brain.sources.git import team_history
from tests.sandbox import NOW, OTHER
from tests.sources.services.asking import connect
from tests.sources.services.fake_gcal import FakeCalendar

LEFT = "2026-06-05T11:00"  # a Friday
AWAY = "2026-06-10T11:00"


@pytest.fixture
def api(box):
    repo = box.repo("api")
    repo.git("remote", "add", "origin", "https://github.com/acme/api.git")
    repo.commit("Add refunds (#1)", "refunds/rules.py", "refunds/mail.py", "CHANGELOG.md", "uv.lock", at=LEFT)
    return repo


def lands(repo, message, *paths, by=OTHER, at=AWAY, lines=1):
    """Someone else writes and commits it."""
    repo.commit(message, *paths, at=at, by=by, lines=lines)
    repo.git("commit", "--amend", "--no-edit", at=at, GIT_COMMITTER_EMAIL="robin@example.com")
    return repo.git("rev-parse", "HEAD")


def listed(box, *args):
    return [(change["title"], change["reason"]) for change in box.json("catchup", *args)["changes"]]


def test_reverts_and_conflicts_lead_and_noise_is_left_out(box, api):
    mine = api.commit("Cache the rates (#2)", "rates.py", at=LEFT)
    api.branch("retry")
    api.commit("Retry payments", "README.md", at=LEFT)
    api.git("switch", "main")
    lands(api, "Add coupons (#10)", "refunds/coupons.py")
    lands(api, "Rewrite the *rules* (#11)", "refunds/rules.py", lines=80)
    lands(api, "feat!: drop fax (#12)", "refunds/mail.py", lines=40)
    lands(api, "Explain set-up (#13)", "README.md")
    lands(api, f'Revert "Cache the rates" (#14)\n\nThis reverts commit {mine}.', "rates.py")
    lands(api, "Translate the footer (#15)", "site/footer.html", "CHANGELOG.md", "uv.lock")
    lands(api, "Tighten a rule (#16)", "refunds/mail.py", by="tidy[bot] <tidy@example.com>")
    lands(api, "Rename the logger (#17)", "rates.py", *(f"shop/{n}.py" for n in range(20)))

    assert listed(box) == [
        ('Revert "Cache the rates"', "reverts"),
        ("Explain set-up", "conflict"),
        ("feat!: drop fax", "created"),
        ("Rewrite the *rules*", "created"),
        ("Add coupons", "beside"),
    ]
    text = box.run("catchup", "--as-of", NOW).stdout
    assert "since Fri 5 Jun\n\nThat was your last day of work in git before a break. Of 8 changes by others, 5" in text
    assert "**may conflict with retry** in README.md" in text
    link = "[#11](https://github.com/acme/api/pull/11)"
    assert f"- Rewrite the \\*rules\\* (Robin Example): you created rules.py. {link}\n" in text


def test_a_branch_that_holds_the_change_cannot_conflict_with_it(box, api):
    lands(api, "Round down", "refunds/rules.py")
    api.branch("retry")
    api.commit("Retry refunds", "refunds/rules.py")
    assert listed(box) == [("Round down", "created")]


def test_a_pull_request_is_one_change_dated_by_its_merge(box, api):
    api.branch("rounding")
    for step in ("Start", "Go on"):
        lands(api, step, "refunds/rules.py", at="2026-05-01T10:00")
    api.merge("rounding", "Merge pull request #7 from robin/rounding\n\nRound refunds down", at=AWAY)
    (change,) = box.json("catchup", "--since", "2 weeks ago")["changes"]
    assert (change["title"], change["reference"], change["landed"]) == ("Round refunds down", "#7", "2026-06-10")
    assert len(change["commits"]) == 2


def test_what_was_fetched_counts_and_an_old_fetch_is_said(box, api):
    box.configure('exclude = ["api"]')
    clone = box.clone(api, "copy")
    lands(api, "Round down", "refunds/rules.py")
    assert (
        "Run `git fetch` for anything later: copy is known up to Fri 5 Jun."
        in box.run("catchup", "--as-of", NOW).stdout
    )
    clone.git("fetch")
    os.utime(clone.path / ".git/FETCH_HEAD", (1781690000, 1781690000))  # that morning
    report = box.json("catchup")
    assert ([change["title"] for change in report["changes"]], report["stale_clones"]) == (["Round down"], [])


def test_the_start_is_the_latest_absence(box, api, monkeypatch):
    def start(as_of=NOW):
        report = box.json("catchup", as_of=as_of)
        return report["since"], report["basis"]

    for day in ("05-25", "05-28", "06-02"):
        api.commit("Keep at it", at=f"2026-{day}T11:00")
    assert start("2026-06-10") == ("2026-06-03", "no_absence")
    api.commit("Back at work")
    assert start() == ("2026-06-05", "gap")
    with connect(monkeypatch, FakeCalendar()) as calendar:
        calendar.add("Away", "2026-06-11", "2026-06-15", eventType="outOfOffice")
        assert start() == ("2026-06-10", "out_of_office")
    assert "later than" in box.run("catchup", "--since", "tomorrow", code=2).stderr


def test_a_personal_repository_is_left_out(box, api):
    lands(api, "Round down", "refunds/rules.py")
    box.configure('personal_repos = ["api"]')
    assert listed(box, "--since", "2026-06-01") == []


def test_a_history_that_was_cut_short_is_not_taken_for_whole(box, api, monkeypatch):
    monkeypatch.setattr(team_history, "MOST_COMMITS", 1)
    lands(api, "Round down", "refunds/rules.py")
    report = box.json("catchup")
    assert (report["sources"]["git"], report["not_checked"]) == ("partial", ["api"])


def test_a_branch_that_the_clone_lacks_conflicts_only_with_what_landed_after_it_began(box, api):
    lands(api, "Round down", "refunds/rules.py")
    api.branch("retry")
    api.commit("Retry refunds", "refunds/rules.py", "refunds/mail.py", at="2026-06-12T11:00")
    api.git("switch", "main")
    lands(api, "Sign the mails", "refunds/mail.py", at="2026-06-15T11:00")
    api.git(
        "merge", "--no-ff", "-X", "ours", "retry", "-m", "Merge pull request #9 from acme/retry", at="2026-06-20T11:00"
    )
    api.git("branch", "-D", "retry")
    assert listed(box, "--since", "2026-06-08") == [("Sign the mails", "conflict"), ("Round down", "created")]
