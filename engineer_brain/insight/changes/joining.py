"""Lays the services' findings over what git shows, so that each piece of work is there once."""

from dataclasses import replace
from datetime import datetime

from engineer_brain.core.records.activity import Activity, Commit, Merge
from engineer_brain.core.records.findings import Findings, PullRequest, Release
from engineer_brain.core.records.service_activity import ServiceActivity, merged_at
from engineer_brain.core.settings.schema import Settings, matches_any_pattern
from engineer_brain.insight.changes.matching import Clones, match_commits, number_in_git
from engineer_brain.insight.changes.trailer_reviews import reviews_in_git


class _RepoNames:
    """Tells which of the workspace's repositories a pull request or a release on a code host belongs to."""

    def __init__(self, clones: Clones, activity: Activity, settings: Settings) -> None:
        self._clones = clones
        self._personal_clones = activity.personal
        self._left_out_patterns = settings.personal_repos + settings.exclude

    def name_of(self, item: PullRequest | Release) -> str:
        """Return the name of its clone or, if there is none, its name on the host."""
        names = self._clones.of(item.repository_url)
        return names[0] if names else item.repository

    def is_team_work(self, item: PullRequest | Release) -> bool:
        if names := self._clones.of(item.repository_url):
            return names[0] not in self._personal_clones
        return not matches_any_pattern(item.repository, self._left_out_patterns)


def join_findings(activity: Activity, findings: Findings, settings: Settings) -> None:
    """Set `activity.outside` from the findings, and tell the activity's commits of their pull requests."""
    own_pulls = list({pull.url: pull for pull in findings.pull_requests}.values())
    clones = Clones(activity, own_pulls)
    repos = _RepoNames(clones, activity, settings)
    outside = activity.outside = _team_findings(findings, repos)
    outside.reviews += reviews_in_git(activity, outside.reviews)

    for pull, commits in match_commits(activity, own_pulls, clones).items():
        pull = _with_merge_seen_in_git(pull, commits)
        _attach(activity, pull, commits)
        if not repos.is_team_work(pull):
            continue
        outside.team_pulls.append(pull)
        key = (repos.name_of(pull), pull.number)
        if not commits and key not in outside.pulls:
            outside.pulls[key] = pull
            outside.without_commits.append(key)
    if outside.pulls:
        _drop_duplicate_commits(activity)
        _drop_merged_branches(activity)


def _team_findings(findings: Findings, repos: _RepoNames) -> ServiceActivity:
    """Return tickets and events, and the team's reviews, review requests and releases under their clones' names."""
    tickets = {ticket.key: ticket for ticket in findings.tickets}
    outside = ServiceActivity(findings, tickets=tickets, events=findings.events)
    for review in findings.reviews:
        pull = review.pull_request
        if repos.is_team_work(pull):
            outside.reviews.append(replace(review, pull_request=replace(pull, repository=repos.name_of(pull))))
    for pull in findings.review_requests:
        if repos.is_team_work(pull):
            outside.review_requests.append(replace(pull, repository=repos.name_of(pull)))
    for release in findings.releases:
        if repos.is_team_work(release):
            outside.releases.append((repos.name_of(release), release))
    return outside


def _with_merge_seen_in_git(pull: PullRequest, commits: list[Commit]) -> PullRequest:
    """Return the pull request as merged if its commits have landed: the clone may know more than an old answer."""
    landed_at = max((commit.landed_at or 0 for commit in commits), default=0)
    if pull.state == "open" and landed_at:
        return replace(pull, state="merged", closed=datetime.fromtimestamp(landed_at).astimezone())
    return pull


def _attach(activity: Activity, pull: PullRequest, commits: list[Commit]) -> None:
    """Record the pull request as that of the commits and, if it is merged, let them land when it did."""
    for commit in commits:
        activity.outside.pulls[commit.repo, pull.number] = pull
        merge_hash = commit.merge.hash if commit.merge else pull.url
        commit.merge = Merge(merge_hash, pull.title, pull.number, pull.branch)
    landed_at = merged_at(pull)
    if not landed_at:
        return
    clone_has_merge = any(commit.landed for commit in commits)
    for commit in commits:
        if commit.landed:
            commit.landed_at = landed_at
        elif clone_has_merge:  # the original of a squash or rebase
            activity.absorbed.append(commit)
        else:
            commit.landed_at = landed_at
            commit.branch = None
            commit.on_default = commit.pushed = True


def _drop_duplicate_commits(activity: Activity) -> None:
    """Drop the originals that a merge replaced, and the user's own pull requests that git took for someone else's."""
    pulls = activity.outside.pulls
    replaced = set(activity.absorbed)
    activity.commits = [commit for commit in activity.commits if commit not in replaced]

    def of_other_people(commits: list[Commit]) -> list[Commit]:
        return [commit for commit in commits if (commit.repo, number_in_git(commit)) not in pulls]

    activity.co_authored = of_other_people(activity.co_authored)
    activity.merged = of_other_people(activity.merged)


def _drop_merged_branches(activity: Activity) -> None:
    """Drop the branches whose pull request is merged, unless they hold later work."""
    merged = set()
    for (repo, _), pull in activity.outside.pulls.items():
        if pull.state == "merged":
            merged.add((repo, pull.branch))
    for commit in activity.commits:
        if not commit.landed:
            merged.discard((commit.repo, commit.branch))
    activity.branches = [branch for branch in activity.branches if (branch.repo, branch.branch) not in merged]
