"""A Jira client: the `jira` library, sending through our own HTTP client.

Alone, the library follows redirects to any host, times each read but no request, and takes an anonymous answer for
the user's own.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

import httpx
from jira import JIRA
from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter

from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.failures import (
    StatusError,
    catch_malformed_response,
    repeated_page_error,
    safe_excerpt,
    secret_forms,
)
from engineer_brain.connections.http import ServiceApi
from engineer_brain.core.background import run_in_background
from engineer_brain.core.text.escaping import one_line
from engineer_brain.sources.services.jira.issues import JiraSite, Raw

TITLE = "Jira"
_PAGE_SIZE = 100
_GATEWAY = "https://api.atlassian.com/"
_NOT_SIGNED_IN = re.compile("AUTHENTICATED_FAILED|AUTHENTICATION_DENIED")


class _RequestsAdapter(BaseAdapter):
    """Sends the library's requests through a `ServiceApi`, and raises Jira's refusals in our own words."""

    def __init__(self, api: ServiceApi, connection: Connection) -> None:
        super().__init__()
        self._api = api
        self._connection = connection

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        answer = self._api.get(request.url or "", accept=(400, 401, 403))
        self._check_signed_in(answer)
        body = self._api.json(answer)
        if answer.status_code == 400:
            reasons = " ".join(body.get("errorMessages") or ["no reason given"])
            message = f"Jira refused a request (HTTP 400: {safe_excerpt(reasons, secret_forms(self._connection))})."
            raise StatusError(message, "Check that your account may browse issues.", 400)
        response = Response()
        response.status_code = 200
        response.encoding = "utf-8"
        response._content = answer.content
        return response

    def close(self) -> None:
        """Do nothing: whoever opened the `ServiceApi` closes it."""

    def _check_signed_in(self, answer: httpx.Response) -> None:
        """Raise if the account is locked, the token was refused, or access was denied."""
        if "x-authentication-denied-reason" in answer.headers:
            fix = "Sign in to Jira in a browser, where it may ask for a CAPTCHA, and try again."
            raise StatusError("Jira has locked the account after failed sign-ins.", fix, 403)
        if answer.status_code == 401 and "scope does not match" in answer.text:
            fix = "Create a token with the scopes read:jira-work and read:jira-user, and connect Jira with that."
            raise StatusError("Jira's token lacks a scope that is needed.", fix, 403)
        if answer.status_code == 401 or _NOT_SIGNED_IN.search(answer.headers.get("x-seraph-loginreason", "")):
            email = self._connection.options.get("email")
            sent = f"as the API token of {one_line(email)}" if email else "as a personal access token, with no email"
            message = f"Jira refused the token, which is wrong or has expired. It was sent {sent}."
            if email and not self._connection.address.startswith(_GATEWAY):
                message += f" A token with scopes works only at the address {_GATEWAY}ex/jira/CLOUD_ID."
            raise StatusError(message, "Run `engineer-brain login jira`.", 401)
        if answer.status_code == 403:
            fix = "Run `engineer-brain login jira` with a token that may read issues. Jira Cloud also needs your email."
            raise StatusError("Jira denied access (HTTP 403).", fix, 403)


class JiraClient(JIRA):
    """The library's client, signed in. Creating one asks Jira who the user is, and keeps the answer in `me`."""

    def __init__(self, api: ServiceApi, connection: Connection) -> None:
        super().__init__(connection.address, get_server_info=False, max_retries=0, logging=False)
        self._session.trust_env = False
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _RequestsAdapter(api, connection))
        self.me = self.myself()  # first, since all else also answers a caller whose token has expired

    def fields(self) -> list[Raw]:
        """Return no fields. We name them by their ids, so a search need not download the long list to translate."""
        return []

    @cached_property
    def site(self) -> JiraSite:
        """This Jira's address and custom fields, which are fetched at the first use."""
        pending_fields = run_in_background(super().fields)
        server = self.server_info()
        self.deploymentType = server.get("deploymentType")
        # A scoped token goes to Atlassian's gateway, which shows no pages.
        web_address = server["baseUrl"] if self.server_url.startswith(_GATEWAY) else self.server_url
        return JiraSite.from_fields(web_address, pending_fields.result())

    def all_issues(self, jql: str) -> Iterator[Raw]:
        """Yield the issues of a search, page by page. The library's own paging loses all pages if the last fails."""
        fields = self.site.fields
        if self.deploymentType == "Cloud":
            return self._issues_by_token(jql, fields)
        return self._issues_by_offset(jql, fields)

    def _issues_by_token(self, jql: str, fields: list[str]) -> Iterator[Raw]:
        tokens: list[str | None] = [None]
        while True:
            page = self.enhanced_search_issues(jql, tokens[-1], _PAGE_SIZE, fields, json_result=True)
            yield from page["issues"]
            token = page.get("nextPageToken")
            if not token:
                return
            if token in tokens:
                raise repeated_page_error(TITLE)
            tokens.append(token)

    def _issues_by_offset(self, jql: str, fields: list[str]) -> Iterator[Raw]:
        start = 0
        while True:
            page = self.search_issues(jql, start, _PAGE_SIZE, fields=fields, json_result=True)
            yield from page["issues"]
            start += len(page["issues"])  # the server may allow fewer than were asked for
            if start >= page["total"]:
                return
            if not page["issues"]:
                raise ServiceError(f"Jira sent only {start} of {page['total']} tickets.", "Try again later.")


@contextmanager
def connect(connection: Connection, deadline: Deadline) -> Iterator[JiraClient]:
    email = connection.options.get("email")
    basic = b64encode(f"{email}:{connection.secret}".encode()).decode()
    authorization = f"Basic {basic}" if email else f"Bearer {connection.secret}"
    headers = {"authorization": authorization, "accept": "application/json"}
    with (
        catch_malformed_response(TITLE),
        ServiceApi(TITLE, connection.address, headers, deadline, login="jira") as api,
        closing(JiraClient(api, connection)) as client,
    ):
        yield client
