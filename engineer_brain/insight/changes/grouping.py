"""Groups commits into changes: by pull request, then by branch or ticket, else each alone."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace

from engineer_brain.core.clock import DAY, Window, local_day
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.core.records.service_activity import PullKey, merged_at, pull_reference, unix_seconds
from engineer_brain.core.text.commit_messages import split_number
from engineer_brain.core.text.escaping import Link, one_line
from engineer_brain.insight.changes import facts, progress  # noqa: F401 - so that `changes.j2` can word any change
from engineer_brain.insight.changes.change import Change, ChangeKind
from engineer_brain.insight.changes.links import web_address
from engineer_brain.insight.changes.releases import released_version, with_releases
from engineer_brain.insight.changes.tickets import TicketFinder, without_references
from engineer_brain.insight.changes.weights import ranked, weight_of_subject
from engineer_brain.insight.commits.chores import chore_of, says_nothing, without_reverted
from engineer_brain.insight.commits.paths import area_of, kind_of
from engineer_brain.insight.commits.types import classify

_FIRST_COMMIT_FACTOR = 1.4
_REVIEW_COMMIT_FACTOR = 0.3


def group_changes(activity: Activity, window: Window) -> list[Change]:
    """Return the changes that were written or landed in `window` outside personal repositories, weightiest first."""
    start, end = window.start, window.end
    pulls = activity.outside.pulls
    opened = set()
    for key, pull in pulls.items():
        if pull.state == "open" and start <= unix_seconds(pull.created) <= end:
            opened.add(key)

    def is_in_window(commit: Commit) -> bool:
        if start <= commit.authored <= end or start <= (commit.landed_at or -1) <= end:
            return True
        return commit.merge is not None and (commit.repo, commit.merge.number) in opened

    def in_window(commits: list[Commit]) -> list[Commit]:
        return [commit for commit in activity.team(commits) if is_in_window(commit)]

    own = without_reverted(in_window(activity.commits))
    own_merges = {commit.merge.hash for commit in own if commit.merge}
    co_authored = []
    for commit in in_window(activity.co_authored):
        if not commit.merge or commit.merge.hash not in own_merges:
            co_authored.append(commit)

    builder = _ChangeBuilder(activity, window)
    changes = builder.from_commits(own, "work") + builder.from_commits(co_authored, "co_authored")
    for key in activity.outside.without_commits:
        if key in opened or start <= (merged_at(pulls[key]) or -1) <= end:
            changes.append(builder.from_pull(key))
    changes += builder.from_commits(in_window(activity.backports), "backport")
    changes += builder.from_commits(in_window(activity.merged), "merged")
    return sorted(with_releases(changes, activity, window), key=lambda change: (-change.weight, change.started))


def changes_in_flight(activity: Activity, days: int) -> list[Change]:
    """Return the unmerged work that was touched in the last `days`, the latest first."""
    horizon = activity.window.end - days * DAY
    unmerged = _unmerged_commits(activity)
    # A pull request may have moved since its last commit, so its branch is kept until that is known.
    recent_branches = set()
    for commit in unmerged:
        if commit.authored >= horizon or (commit.merge and commit.merge.number):
            recent_branches.add((commit.repo, commit.branch))
    commits = without_reverted([commit for commit in unmerged if (commit.repo, commit.branch) in recent_branches])

    builder = _ChangeBuilder(activity, activity.window, unmerged=commits)
    changes = builder.from_commits(commits, "work")
    for key in activity.outside.without_commits:
        if activity.outside.pulls[key].state == "open":
            changes.append(builder.from_pull(key))
    recent = [change for change in changes if change.last_touched >= horizon]
    return sorted(recent, key=lambda change: -change.last_touched)


def _unmerged_commits(activity: Activity) -> list[Commit]:
    """Return the commits that are yet to land, outside personal repositories.

    A branch is over when its pull request was closed or, without one, when its upstream is gone.
    """
    gone = set()
    for branch in activity.branches:
        if branch.status == "upstream_gone":
            gone.add((branch.repo, branch.branch))
    commits = []
    for commit in activity.team(activity.commits):
        if commit.landed:
            continue
        pull = activity.outside.pulls.get((commit.repo, commit.merge.number or 0)) if commit.merge else None
        is_open = pull.state == "open" if pull else (commit.repo, commit.branch) not in gone
        if is_open:
            commits.append(commit)
    return commits


class _ChangeBuilder:
    """Makes the changes of a report on `window` or, given the `unmerged` commits, of a list of the work in flight."""

    def __init__(self, activity: Activity, window: Window, unmerged: list[Commit] | None = None) -> None:
        self._activity = activity
        self._window = window
        self._reports_a_period = unmerged is None
        current = unmerged
        if current is None:
            start = window.start
            current = [commit for commit in activity.commits if (commit.landed_at or start) >= start]
        self._tickets = TicketFinder(current, activity.outside.ticket_keys)
        self._branch_began: dict[tuple[str, str | None], int] = {}
        for commit in activity.commits:  # newest first
            if commit.branch and not commit.landed:
                self._branch_began[commit.repo, commit.branch] = commit.authored

    def from_commits(self, commits: list[Commit], kind: ChangeKind) -> list[Change]:
        """Return the changes that the commits, which come newest first, make up."""
        groups: dict[Hashable, list[Commit]] = defaultdict(list)
        oldest_first = commits[::-1]  # commits of the same second keep this order
        for commit in sorted(oldest_first, key=lambda commit: commit.authored):
            landed_on = commit.branch if commit.landed else None
            groups[commit.repo, commit.landed, landed_on, self._group_key(commit)].append(commit)
        return [self._from_group(group, kind) for group in groups.values()]

    def from_pull(self, key: PullKey) -> Change:
        """Return the change for a pull request whose commits no clone has."""
        repo, _ = key
        pull = self._activity.outside.pulls[key]
        classified = classify(pull.title, ())
        started = unix_seconds(pull.created)
        landed_at = merged_at(pull)
        kind = _kind_of_landed(pull.title, []) if landed_at else "work"
        change = Change(
            repo=repo,
            kind=kind,
            title=without_references(one_line(classified.text)),
            commits=(),
            type=classified.type,
            declared=classified.source == "prefix",
            scope=classified.scope,
            breaking=classified.breaking,
            minor=classified.minor,
            number=pull.number,
            tickets=self._tickets.in_texts(pull.title, pull.branch or ""),
            started=started,
            landed_at=landed_at,
        )
        if not landed_at:
            change = replace(change, branch=pull.branch, days_in_flight=self._days_since(started))
        return ranked(self._with_services(change))

    def _group_key(self, commit: Commit) -> Hashable:
        """Return what the commit has in common with the others of its change."""
        subject, number = split_number(commit.subject)
        if commit.landed and released_version(subject):
            return commit.hash
        if commit.merge and commit.merge.number:
            return commit.merge.number
        if commit.branch and not commit.landed:
            return "branch", commit.branch
        if commit.merge:
            return commit.merge.hash
        if number:
            return number
        if tickets := self._tickets.in_commit(commit):
            return tickets[0]
        return "subject", subject.casefold()

    def _from_group(self, commits: list[Commit], kind: ChangeKind) -> Change:
        """Return the one change that the commits, oldest first, make up."""
        lead = _lead_commit(commits)
        paths = _paths_of(commits)
        subject, number = _subject_and_number(lead)
        classified = classify(subject, paths, [lead, *(commit for commit in commits if commit is not lead)])
        if kind == "work" and lead.landed:
            kind = _kind_of_landed(subject, paths)
        started = commits[0].authored
        days_in_flight = 0
        if not lead.landed:
            started = min(started, self._branch_began.get((lead.repo, lead.branch), started))
            days_in_flight = self._days_since(started)
        last = max(commits, key=lambda commit: (commit.landed_at or 0, commit.authored))
        tickets = self._tickets_of(commits, lead, number)
        change = Change(
            repo=lead.repo,
            kind=kind,
            title=_title(classified.text, lead),
            commits=tuple(commits),
            type=classified.type,
            declared=classified.source == "prefix",
            scope=classified.scope,
            area=_main_area(paths),
            breaking=classified.breaking,
            minor=classified.minor,
            number=number,
            tickets=tickets,
            branch=lead.branch,
            links=self._links(lead, number, tickets),
            started=started,
            landed_at=last.landed_at,
            days_in_flight=days_in_flight,
            tag=last.tag,
            lead=lead,
            agent=lead.agent if lead.agent and _kind_of_landed(subject, paths) == "work" else None,
        )
        return ranked(self._with_services(change))

    def _days_since(self, moment: int) -> int:
        return (self._window.until.date() - local_day(moment)).days

    def _tickets_of(self, commits: list[Commit], lead: Commit, number: int | None) -> tuple[str, ...]:
        """Return the lead's tickets, then the other commits'. Of three or more, only those that half of them name."""
        citations = Counter[str]()
        for commit in commits:
            citations.update(self._tickets.in_commit(commit))
        tickets = list(self._tickets.in_commit(lead))
        for ticket, count in citations.most_common():
            if ticket not in tickets and (len(citations) <= 2 or 2 * count >= len(commits)):
                tickets.append(ticket)
        return tuple(ticket for ticket in tickets if ticket != f"#{number}")

    def _links(self, lead: Commit, number: int | None, tickets: tuple[str, ...]) -> tuple[Link, ...]:
        """Return links to the pull request and the issues or, if there are none, to the commit once it is pushed."""
        targets: list[tuple[str, str, object]] = []
        if number:
            targets.append((f"#{number}", "pull", number))
        for ticket in tickets:
            if ticket.startswith("#"):
                targets.append((ticket, "issue", int(ticket[1:])))
        if not targets and lead.pushed:
            hash = lead.merge.hash if lead.merge and lead.landed else lead.hash
            targets.append((hash[:7], "commit", hash))
        links = []
        for label, kind, name in targets:
            if url := web_address(self._activity.repos[lead.repo].web_url, kind, name):
                links.append(Link(label, url))
        return tuple(links)

    def _with_services(self, change: Change) -> Change:
        """Return the change with what the services know of its pull request and tickets."""
        outside = self._activity.outside
        pull = outside.pulls.get((change.repo, change.number or 0))
        tracked = [outside.tickets[key] for key in change.tickets if key in outside.tickets]
        if not pull and not tracked:
            return change
        links = list(change.links)
        opened = False
        if pull:
            other_links = [other for other in links if other.label != f"#{pull.number}"]
            links = [Link(pull_reference(pull), pull.url), *other_links]
            opened = self._reports_a_period and unix_seconds(pull.created) in self._window
        for ticket in tracked:
            links.append(Link(ticket.key, ticket.url))
        first_ticket = outside.tickets.get(change.ticket_key or "")
        return replace(change, pull=pull, ticket=first_ticket, links=tuple(links), opened=opened)


def _paths_of(commits: list[Commit]) -> list[str]:
    """Return the files that the commits touch, each once, in their order."""
    paths: list[str] = []
    for commit in commits:
        paths += commit.paths or ()
    return list(dict.fromkeys(paths))


def _subject_and_number(lead: Commit) -> tuple[str, int | None]:
    """Return a change's subject and pull request number: its merge's, or else those of its lead commit."""
    subject, number = split_number(lead.subject)
    if not lead.landed:
        number = None
    if lead.merge:
        number = lead.merge.number or number
        if lead.merge.title and not released_version(subject):
            subject = lead.merge.title
    return subject, number


def _title(text: str, lead: Commit) -> str:
    """Return the text without references or, if it says nothing (as "wip" does), the branch's name in words."""
    title = without_references(one_line(text))
    branch = lead.merge.branch if lead.merge else lead.branch
    if branch and says_nothing(title):
        return branch.rpartition("/")[2].replace("-", " ").replace("_", " ")
    return title


def _kind_of_landed(subject: str, paths: list[str]) -> ChangeKind:
    """Return the kind of the user's own landed work. A change of version is `generated` unless it proves a release."""
    if released_version(subject):
        return "generated"
    return chore_of(subject, paths) or "work"


def _lead_commit(commits: list[Commit]) -> Commit:
    """Return the commit that stands for the rest. The first tends to say what the work is; later ones amend it."""
    if len(commits) == 1:
        return commits[0]
    scores = [_title_score(commit) for commit in commits]
    scores[0] *= _FIRST_COMMIT_FACTOR
    return commits[scores.index(max(scores))]


def _title_score(commit: Commit) -> float:
    """Return how well the commit's subject would serve as the title of its change."""
    classified = classify(commit.subject, commit.paths, [commit])
    paths = commit.paths or ()
    if says_nothing(classified.text) or released_version(commit.subject) or chore_of(commit.subject, paths):
        return 0
    score = weight_of_subject(commit.subject, [commit])
    if "review" in commit.subject.lower():
        score *= _REVIEW_COMMIT_FACTOR
    return score


def _main_area(paths: list[str]) -> str | None:
    """Return the area that holds most of the source files or, if there are none, of all the files."""
    counted = [path for path in paths if kind_of(path) == "source"] or paths
    for area, count in Counter(area_of(path) for path in counted).items():
        if 2 * count > len(counted):
            return area
    return None
