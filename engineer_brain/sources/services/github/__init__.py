"""Reads pull requests, reviews and releases from GitHub, Enterprise Server and ghe.com, through GraphQL."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.connections.failures import catch_malformed_response
from engineer_brain.core.clock import Window
from engineer_brain.core.records.findings import Findings
from engineer_brain.core.services import Subject
from engineer_brain.sources.services.code_hosts import add_gap, one_review_per_day, run_concurrently
from engineer_brain.sources.services.github import queries, records
from engineer_brain.sources.services.github.client import TITLE, GitHubClient, Node, TooCostlyError, connect, nodes
from engineer_brain.sources.services.protocol import ServiceQuery, format_timestamp, parse_timestamp, window_start

_RELEASE_DELAY = timedelta(days=30)  # a release may be published this long after its repository's last push
_RELEASES_GAP = "GitHub would not list your repositories, so releases were sought only where you have pull requests."


def whoami(connection: Connection, deadline: Deadline) -> str:
    with catch_malformed_response(TITLE), connect(connection, deadline, Findings()) as client:
        return client.viewer_login()


def fetch(connection: Connection, query: ServiceQuery, found: Findings) -> None:
    with catch_malformed_response(TITLE), connect(connection, query.deadline, found) as client:
        reader = _GitHubReader(client, client.viewer_login(), query.window, found)
        updated_in_window = f"updated:>={format_timestamp(window_start(query.window))}"
        jobs: list[tuple[Subject, Callable[[], None]]] = [
            ("pull_requests", partial(reader.add_authored, "is:open archived:false")),
            ("pull_requests", partial(reader.add_authored, updated_in_window)),
            ("reviews", partial(reader.add_reviews, updated_in_window)),
            ("review_requests", reader.add_review_requests),
            ("releases", reader.add_releases),
        ]
        run_concurrently(job for subject, job in jobs if subject in query.subjects)


class _GitHubReader:
    """Adds one user's records to `found`. Its `add_` methods may run at the same time."""

    def __init__(self, client: GitHubClient, login: str, window: Window, found: Findings) -> None:
        self._client = client
        self._login = login
        self._window = window
        self._start = window_start(window)
        self._found = found
        self._authored: dict[str, Node] = {}
        self._repositories_read: set[str] = set()

    def add_authored(self, qualifiers: str) -> None:
        for node in self._search(queries.AUTHORED, f"author:{self._login} {qualifiers}"):
            is_new = self._authored.setdefault(node["id"], node) is node  # in one step, as two threads may find it
            if is_new:
                commits = self._all_nodes(node, "commits", queries.MORE_COMMITS)
                hashes = [commit["commit"]["oid"] for commit in commits]
                self._found.pull_requests.append(records.to_own_pull_request(node, hashes))

    def add_reviews(self, qualifiers: str) -> None:
        # `updated` dates the pull request, not the review, so it can have no upper bound.
        terms = f"reviewed-by:{self._login} -author:{self._login} {qualifiers}"
        for node in self._search(queries.REVIEWED, terms, login=self._login):
            reviews = self._all_nodes(node, "reviews", queries.MORE_REVIEWS, login=self._login)
            self._found.reviews.extend(one_review_per_day(records.to_reviews(node, reviews), self._window))

    def add_review_requests(self) -> None:
        terms = f"is:open archived:false review-requested:{self._login} -author:{self._login}"
        for node in self._search(queries.REQUESTED, terms):
            if request := records.to_review_request(node, self._login):
                self._found.review_requests.append(request)

    def add_releases(self) -> None:
        """Add the user's releases in the repositories that they work in. GitHub cannot list one person's releases."""
        try:
            self._add_releases_by_contributions()
        except TooCostlyError:  # for a busy account, that list is refused at any size
            add_gap(self._found, _RELEASES_GAP)
            terms = f"author:{self._login} updated:>={format_timestamp(self._start - _RELEASE_DELAY)}"
            for node in self._search(queries.REPOSITORIES_OF_PULLS, terms):
                self._add_releases_of(node["repository"])

    def _add_releases_by_contributions(self) -> None:
        for page in self._client.pages(queries.REPOSITORIES, ("viewer", "repositoriesContributedTo")):
            repositories = nodes(page)  # the most recently pushed first
            run_concurrently(partial(self._add_releases_of, repository) for repository in repositories)
            pushes = [parse_timestamp(repository["pushedAt"]) for repository in repositories if repository["pushedAt"]]
            if pushes and pushes[-1] < self._start - _RELEASE_DELAY:
                return

    def _add_releases_of(self, repository: Node) -> None:
        if repository["id"] in self._repositories_read:
            return
        self._repositories_read.add(repository["id"])
        for page in self._pages_of(repository, "releases", queries.MORE_RELEASES):
            public = [node for node in nodes(page) if node["publishedAt"] and not node["isDraft"]]
            recent = [node for node in public if parse_timestamp(node["publishedAt"]) >= self._start]
            for node in recent:
                if records.author_login(node) != self._login:
                    continue
                release = records.to_release(node, repository)
                if release.published <= self._window.until:
                    self._found.releases.append(release)
            # They are sorted by their commit's date, so one that is old does not show that the next is.
            if public and not recent:
                return

    def _search(self, query: str, terms: str, **variables: str) -> Iterator[Node]:
        return self._client.search(query, f"is:pr {terms}", self._window.until, **variables)

    def _all_nodes(self, parent: Node, field: str, next_page_query: str, **variables: str) -> list[Node]:
        """Return the nodes on all the pages of a field of `parent`."""
        children = []
        for page in self._pages_of(parent, field, next_page_query, **variables):
            children += nodes(page)
        return children

    def _pages_of(self, parent: Node, field: str, next_page_query: str, **variables: str) -> Iterator[Node]:
        """Yield the page of `field` that came with `parent`, then any that follow it."""
        first = parent[field]
        if not first:
            return
        yield first
        if first["pageInfo"]["hasNextPage"]:
            after = first["pageInfo"]["endCursor"]
            yield from self._client.pages(
                next_page_query, ("node", field), size=100, after=after, id=parent["id"], **variables
            )
