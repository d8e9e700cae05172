"""A client for GitLab's REST and GraphQL APIs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.http import ServiceApi
from engineer_brain.sources.services.code_hosts import run_concurrently
from engineer_brain.sources.services.protocol import parse_timestamp

Item = dict[str, Any]

TITLE = "GitLab"
NO_ACCESS_STATUSES = (403, 404)


class GitLabClient:
    """Makes requests as the user whose token it is. Creating one asks GitLab who that is."""

    def __init__(self, api: ServiceApi) -> None:
        self._api = api
        self._is_archived: dict[int, bool] = {}  # by project
        account = self.get("user")
        self.user = str(account["username"])
        self.joined = parse_timestamp(account["created_at"])

    def get(self, path: str) -> Item:
        return dict(self._api.json(self._api.get(f"v4/{path}")))

    def items(self, path: str, **params: Any) -> Iterator[Item]:
        """Yield the items on all the pages of a list.

        A page may be short or empty and totals may be absent, so only the lack of a next page ends the list.
        """
        for response in self._api.pages(f"v4/{path}", per_page=100, **params):
            yield from self._api.json(response)

    def open_merge_requests(self, **params: Any) -> Iterator[Item]:
        """Yield open merge requests, but not those of archived projects.

        Older servers ignore `non_archived` on this list, so each project is looked up too.
        """
        for response in self._api.pages(
            "v4/merge_requests", per_page=100, state="opened", non_archived="true", **params
        ):
            items = self._api.json(response)
            new_projects = {item["project_id"] for item in items}.difference(self._is_archived)
            with suppress(ServiceError):  # a project that could not be looked up keeps its merge requests
                run_concurrently(partial(self._look_up_project, project) for project in new_projects)
            for item in items:
                if not self._is_archived.get(item["project_id"]):
                    yield item

    def _look_up_project(self, project: int) -> None:
        self._is_archived[project] = bool(self.get(f"projects/{project:d}").get("archived"))

    def graphql(self, query: str, **variables: Any) -> Item:
        response = self._api.post("graphql", {"query": query, "variables": variables})
        return self._api.json(response).get("data") or {}


@contextmanager
def connect(connection: Connection, deadline: Deadline) -> Iterator[GitLabClient]:
    root = connection.address.rstrip("/").removesuffix("/api/v4")
    with ServiceApi(TITLE, f"{root}/api", {"PRIVATE-TOKEN": connection.secret}, deadline, login="gitlab") as api:
        yield GitLabClient(api)
