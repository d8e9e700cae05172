"""Made-up activity, for rules whose edges need more commits than are quick to make with git."""

from datetime import datetime, timedelta
from itertools import count

from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.records.activity import Activity, Commit, OthersSample, Repo
from engineer_brain.core.records.findings import CodeReview, PullRequest
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.templates import Templates
from engineer_brain.insight.expertise.labels import label_commits
from engineer_brain.insight.profile_builder import build_profile
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.index.facts import StoredFacts
from tests.sandbox import NOW

_serial = count()


def no_store(kind, depends_on):
    return StoredFacts(Index(), "", kind, "")


def commit(subject="feat: add a step", *paths, ago=1, repo="api", **fields):
    moment = int((datetime.fromisoformat(NOW) - timedelta(days=ago)).timestamp())
    values = {"utc_offset": -4 * 3600, "landed_at": moment, "on_default": True} | fields
    return Commit(
        repo=repo,
        hash=f"{next(_serial):040x}",
        parents=(),
        tree="",
        name="Sam Sample",
        email="sam@example.com",
        authored=moment,
        committed=moment,
        subject=subject,
        body="",
        role="author",
        paths=paths or ("src/billing/tax.py",),
        **values,
    )


def commits(number, *args, **fields):
    return [commit(*args, **fields) for _ in range(number)]


def review(ago=1, repo="api", author="Ada"):
    moment = datetime.fromisoformat(NOW) - timedelta(days=ago)
    number = next(_serial)
    pull = PullRequest("git", repo, "", number, "Round tax", f"pull/{number}", author, "merged", moment, moment)
    return CodeReview(pull, moment, "approved")


def activity(own, personal=(), cloned=(), everyones=0, **fields):
    names = {*cloned, *(each.repo for each in own)}
    blank = {"web_url": None, "commits_read": everyones, "most_by_another": everyones}
    repos = {name: Repo(**blank | {"name": name, "personal": name in personal}) for name in sorted(names)}
    newest_first = sorted(own, key=lambda each: -each.authored)
    for name in names:
        label_commits(name, [each for each in newest_first if each.repo == name], [], OthersSample([], 0, 0), no_store)
    return Activity(Window.all_time(parse_moment(NOW)), repos=repos, commits=newest_first, **fields)


def profile(own, goals=(), settings=None, **options):
    return build_profile(activity(own, **options), settings or Settings(), list(goals), Templates().phrase)
