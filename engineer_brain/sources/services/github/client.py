"""A client for GitHub's GraphQL endpoint, which reports most failures with status 200."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.failures import repeated_page_error, safe_excerpt
from engineer_brain.connections.http import ServiceApi
from engineer_brain.core.background import run_in_background
from engineer_brain.core.records.findings import Findings
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import plural
from engineer_brain.sources.services.code_hosts import add_gap
from engineer_brain.sources.services.github import queries
from engineer_brain.sources.services.protocol import format_timestamp

Node = dict[str, Any]

TITLE = "GitHub"
_FIRST_PAGE_SIZE = 20
_FULL_PAGE_SIZE = 50
_MIN_PAGE_SIZE = 5
_TIMEOUT_STATUSES = (502, 504)
_ASK_FOR_LESS = "Try again later, or ask about a shorter period."
_SSO_GAP = "GitHub left out organisations for which the token is not authorised for single sign-on."


class TooCostlyError(ServiceError):
    """GitHub gave up on a query, for the time or the work that it would take."""


def endpoint(address: str) -> str:
    """Return the GraphQL endpoint for a web address or that of the REST API."""
    parts = urlsplit(address.rstrip("/"))
    host = (parts.hostname or "").removeprefix("www.").removeprefix("api.")
    if host == "github.com" or host.endswith(".ghe.com"):
        return f"https://api.{host}/graphql"
    root = parts.path.removesuffix("/v3").removesuffix("/graphql").removesuffix("/api")
    return f"{parts.scheme}://{parts.netloc}{root}/api/graphql"


def nodes(page: Node | None) -> list[Node]:
    """Return the nodes of a page, without the nulls that stand for what the token may not see."""
    if not page:
        return []
    return [node for node in page.get("nodes") or () if node]


class GitHubClient:
    """Runs GraphQL queries, and notes in `found.gaps` whatever GitHub leaves out of an answer."""

    def __init__(self, api: ServiceApi, secret: str, deadline: Deadline, found: Findings) -> None:
        self._api = api
        self._deadline = deadline
        self._secret = secret
        self._found = found
        self._may_name_teams = True

    def viewer_login(self) -> str:
        """Return the login of the person whose token it is."""
        name = str(self._query(queries.VIEWER, ("viewer",), {})["login"])
        if name.endswith("[bot]"):  # as in Actions: its searches would succeed, and find none of the user's work
            message = f"The token for GitHub belongs to {one_line(name)}, not to a person."
            raise ServiceError(message, "Put a personal access token in its place, or unset it.")
        return name

    def pages(
        self,
        query: str,
        path: tuple[str, ...],
        *,
        size: int = _FIRST_PAGE_SIZE,
        after: str | None = None,
        **variables: Any,
    ) -> Iterator[Node]:
        """Yield each page of the list at `path`. Pages start small, and grow until one proves too much for GitHub."""
        cursors = {after}
        largest = max(size, _FULL_PAGE_SIZE)
        while True:
            page, answered_size = self._page(query, path, size, {"after": after, **variables})
            if answered_size < size:
                largest = answered_size
            size = min(2 * size, largest)
            yield page
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]
            if after in cursors:
                raise repeated_page_error(TITLE)
            cursors.add(after)

    def search(self, query: str, terms: str, until: datetime, **variables: Any) -> Iterator[Node]:
        """Yield every result of a search that was created by `until`, the newest first.

        GitHub stops a search at 1,000 results. A new one then goes on from the last date of creation, which no edit
        can move.
        """
        seen: set[str] = set()
        newest = format_timestamp(until)
        while True:
            oldest = newest
            listed = total = 0
            bounded_terms = f"{terms} created:<={newest} sort:created-desc"
            for page in self.pages(query, ("search",), search=bounded_terms, **variables):
                listed += len(page["nodes"] or ())
                total = page["issueCount"]
                for node in nodes(page):
                    oldest = node["createdAt"]
                    if node["id"] not in seen:
                        seen.add(node["id"])
                        yield node
            if listed >= total:
                return
            if oldest >= newest:
                unlisted = plural(total - listed, "pull request")
                add_gap(self._found, f"GitHub's search counted {unlisted} that it did not list.")
                return
            newest = oldest

    def _page(self, query: str, path: tuple[str, ...], size: int, variables: dict[str, Any]) -> tuple[Node, int]:
        """Return one page, and the size at which GitHub answered. One that is refused or slow is asked for smaller.

        GitHub gives up on a query after 10 s, which may be past our deadline. So the smaller page is asked for once
        half the time has gone, and whichever of the two comes first serves.
        """
        sizes: dict[Future[Node], int] = {}
        while True:
            sizes[run_in_background(partial(self._query, query, path, {"first": size, **variables}))] = size
            can_shrink = size > _MIN_PAGE_SIZE
            patience = self._deadline.seconds_left / 2 if can_shrink else None
            while answers := wait(sizes, patience, FIRST_COMPLETED).done:
                answer = answers.pop()
                asked_size = sizes.pop(answer)
                if asked_size == _MIN_PAGE_SIZE or not isinstance(answer.exception(), TooCostlyError):
                    return answer.result(), asked_size
            size = max(_MIN_PAGE_SIZE, size // 4)

    def _query(self, query: str, path: tuple[str, ...], variables: dict[str, Any]) -> Node:
        """Run a query, waiting out rate limits, and return the object at `path` in its data."""
        while True:
            sent = query if self._may_name_teams else query.replace(queries.TEAM_NAME, "")
            response = self._api.post("", {"query": sent, "variables": variables}, accept=_TIMEOUT_STATUSES)
            if response.status_code in _TIMEOUT_STATUSES:
                raise TooCostlyError(f"GitHub gave up on a query (HTTP {response.status_code}).", _ASK_FOR_LESS)
            body = self._api.json(response)
            errors = _errors_in(body)
            if any(_is_rate_limit(error) for error in errors):
                self._api.wait_for_limit(response)
                continue
            if queries.TEAM_NAME in sent and any(error.get("type") == "INSUFFICIENT_SCOPES" for error in errors):
                self._may_name_teams = False  # without `read:org`, that one field fails the whole query
                continue
            if any(error.get("type") == "RESOURCE_LIMITS_EXCEEDED" for error in errors):
                raise TooCostlyError("GitHub gave up on a query, as over its resource limits.", _ASK_FOR_LESS)
            if response.headers.get("x-github-sso", "").startswith("partial-results"):
                add_gap(self._found, _SSO_GAP)
            return self._data_at(body.get("data"), path, errors)

    def _data_at(self, data: Any, path: tuple[str, ...], errors: list[Node]) -> Node:
        """Return the object at `path`, or raise if there is none. Errors that came beside it become a gap."""
        for key in path:
            if data:
                data = data[key]
        message = str(errors[0].get("message", "")) if errors else ""
        reason = safe_excerpt(message, [self._secret]) or "no reason given"
        if not data:
            fix = "Try again. If it lasts, run `engineer-brain login github` with a token that may read pull requests."
            raise ServiceError(f"GitHub gave no answer to a query: {reason}.", fix)
        if errors:
            add_gap(self._found, f"GitHub left out part of an answer: {reason}.")
        return dict(data)


@contextmanager
def connect(connection: Connection, deadline: Deadline, found: Findings) -> Iterator[GitHubClient]:
    headers = {"Authorization": f"Bearer {connection.secret}"}
    with ServiceApi(TITLE, endpoint(connection.address), headers, deadline, login="github") as api:
        yield GitHubClient(api, connection.secret, deadline, found)


def _errors_in(body: Node) -> list[Node]:
    """Return the errors of a response. A body with neither errors nor data is itself the error."""
    errors: list[Node] = body.get("errors") or []
    if not errors and "data" not in body:
        return [body]
    return errors


def _is_rate_limit(error: Node) -> bool:
    return error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") or "rate limit" in str(error.get("message")).lower()
