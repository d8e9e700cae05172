"""An HTTP client for one server. The token goes to no other host, rate limits are honoured, and the deadline holds."""

from collections.abc import Collection, Iterator
from contextlib import closing
from time import sleep
from typing import Any, Self

import httpx

from engineer_brain.connections.connection import Deadline, ServiceError
from engineer_brain.connections.failures import (
    StatusError,
    repeated_page_error,
    safe_excerpt,
    timeout_error,
    unreachable_error,
)
from engineer_brain.connections.rate_limits import is_rate_limited, seconds_to_wait
from engineer_brain.connections.transport import NETWORK_ERRORS, describe_network_error, open_client
from engineer_brain.core.background import run_in_background
from engineer_brain.core.text.wording import waiting_time
from engineer_brain.core.version import __version__

MAX_BYTES = 32_000_000
_MAX_REDIRECTS = 5
_BACK_OFF_SECONDS = 0.25  # added to each further wait, for a server that keeps saying "at once"
_SECRET_HEADER_WORDS = ("auth", "token", "key")


class ServiceApi:
    """Sends requests to one server's JSON API, and raises every failure as a `ServiceError`.

    Messages call the server `title`, and suggest `engineer-brain login` with the name in `login`. A method's `accept`
    lists the error statuses that are returned for the caller to read, not raised.
    """

    def __init__(
        self, title: str, base_url: str, headers: dict[str, str], deadline: Deadline, *, login: str, max_bytes: int = 0
    ) -> None:
        self._title = title
        self._max_bytes = max_bytes or MAX_BYTES
        self._deadline = deadline
        self._wait_count = 0
        self._run_login = f"Run `engineer-brain login {login}`"
        self._secrets = _secrets_in(headers)
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise ServiceError(f"The token for {title} holds characters that no token has.", f"{self._run_login}.")
        self._base = self._parse_url(base_url.rstrip("/"))
        agent = {"user-agent": f"engineer-brain/{__version__}"}
        self._client = open_client(str(self._base), agent | headers, title, ServiceError)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, path_or_url: str, /, *, accept: Collection[int] = (), **params: Any) -> httpx.Response:
        """Send a GET request. Parameters that are None are left out."""
        url = self._absolute_url(path_or_url)
        given = {name: value for name, value in params.items() if value is not None}
        if given:
            url = url.copy_merge_params(given)
        return self._request("GET", url, None, accept)

    def post(self, path: str, json: Any, *, accept: Collection[int] = ()) -> httpx.Response:
        """Send a POST request. It must be safe to repeat, as a query is, since it is sent again after a rate limit."""
        return self._request("POST", self._absolute_url(path), json, accept)

    def pages(self, path: str, /, *, accept: Collection[int] = (), **params: Any) -> Iterator[httpx.Response]:
        """Yield each page of a list, following the `Link` or `X-Next-Page` header."""
        response = self.get(path, accept=accept, **params)
        seen = {response.url}
        yield response
        while url := self._next_page_url(response):
            if url in seen:
                raise repeated_page_error(self._title)
            seen.add(url)
            response = self._request("GET", url, None, accept)
            yield response

    def json(self, response: httpx.Response) -> Any:
        """Return the parsed body of a response, or raise `ServiceError` if it is not JSON."""
        try:
            return response.json()
        except (ValueError, RecursionError):
            message = f"{self._title} at {self._base.host} did not answer with JSON."
            raise ServiceError(message, "Check the address, and whether a sign-in page or VPN is in the way.") from None

    def wait_for_limit(self, response: httpx.Response) -> None:
        """Sleep until a rate-limited request may be repeated, or raise if the deadline comes first."""
        back_off = min(self._wait_count * _BACK_OFF_SECONDS, 2)
        seconds = max(seconds_to_wait(response.headers), back_off)
        self._wait_count += 1
        if seconds >= self._deadline.seconds_left:
            fix = f"Try again in {waiting_time(seconds)}."
            raise ServiceError(f"{self._title}'s rate limit was reached.", fix)
        sleep(seconds)

    def _parse_url(self, text: str, base: httpx.URL | None = None) -> httpx.URL:
        try:
            return base.join(text) if base else httpx.URL(text)
        except (httpx.InvalidURL, ValueError):
            fix = f"{self._run_login} with --url."
            raise ServiceError(f"An address for {self._title} is not valid.", fix) from None

    def _absolute_url(self, path: str) -> httpx.URL:
        if not path:
            return self._base
        if path.startswith(("http://", "https://")):
            return self._parse_url(path)
        return self._parse_url(f"{self._base}/{path.lstrip('/')}")

    def _is_same_origin(self, url: httpx.URL) -> bool:
        return (url.scheme, url.host, url.port) == (self._base.scheme, self._base.host, self._base.port)

    def _next_page_url(self, response: httpx.Response) -> httpx.URL | None:
        url = None
        if link := response.links.get("next", {}).get("url"):
            url = self._parse_url(link, response.url)
        if url and self._is_same_origin(url):
            return url
        # Behind a proxy, GitLab's links may name its inner host.
        if number := response.headers.get("x-next-page", "").strip():
            return response.url.copy_set_param("page", number)
        return url

    def _request(self, method: str, url: httpx.URL, body: Any, accept: Collection[int]) -> httpx.Response:
        """Send a request, follow its redirects, and wait out rate limits."""
        redirects = 0
        while True:
            response = self._send(method, url, body)
            status = response.status_code
            if response.has_redirect_location:
                redirects += 1
                if redirects > _MAX_REDIRECTS:
                    raise ServiceError(f"{self._title} redirects in a circle.", "Check its address.")
                url = self._parse_url(response.headers["location"], url)
            elif response.is_success:
                return response
            elif is_rate_limited(status, response.headers, response.text):
                self.wait_for_limit(response)
            elif status in accept:
                return response
            else:
                raise self._status_error(response)

    def _send(self, method: str, url: httpx.URL, body: Any) -> httpx.Response:
        """Send a request once, to our own server only, and within the deadline."""
        if not self._is_same_origin(url):
            other_host = self._excerpt(f"{url.scheme}://{url.netloc.decode()}")
            raise ServiceError(
                f"{self._title} pointed to another host, {other_host}, and the token was not sent there.",
                f"{self._run_login} with --url if the service has moved.",
            )
        if not self._deadline.seconds_left:
            raise timeout_error(self._title)
        try:
            # httpx times each read alone, so only a thread bounds a name look-up or trickling headers.
            return run_in_background(lambda: self._download(method, url, body)).result(self._deadline.seconds_left)
        except (TimeoutError, httpx.TimeoutException):
            raise timeout_error(self._title) from None
        except NETWORK_ERRORS as error:
            usual_fix = "Check the address and your network or VPN."
            cause, fix = describe_network_error(self._excerpt(str(error)) or type(error).__name__, usual_fix)
            raise unreachable_error(f"{self._title} at {self._base.host}", cause, fix) from None

    def _download(self, method: str, url: httpx.URL, body: Any) -> httpx.Response:
        """Return the whole response, unless it grows too large or outlasts the deadline."""
        request = self._client.build_request(method, url, json=body, timeout=self._deadline.seconds_left + 0.01)
        content = bytearray()
        with closing(self._client.send(request, stream=True)) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > self._max_bytes:
                    message = f"{self._title} sent an answer of over {self._max_bytes // 1_000_000} MB."
                    raise ServiceError(message, "Check its address.")
                if not self._deadline.seconds_left:
                    raise timeout_error(self._title)
        response.headers.pop("content-encoding", None)  # already decoded
        return httpx.Response(response.status_code, headers=response.headers, content=bytes(content), request=request)

    def _status_error(self, response: httpx.Response) -> StatusError:
        problem, fix = self._problem_and_fix(response)
        detail = f"HTTP {response.status_code}"
        if reason := self._excerpt(_error_message(response)):
            detail += f": {reason}"
        return StatusError(f"{self._title} {problem} ({detail}).", fix, response.status_code)

    def _problem_and_fix(self, response: httpx.Response) -> tuple[str, str]:
        status = response.status_code
        if status == 401:
            return "refused the token, which is wrong or has expired", f"{self._run_login}."
        if status == 403:
            return "denied access", f"{self._run_login} with a token that may read this."
        if status == 404:
            return f"has nothing at {self._excerpt(response.url.path)}", "Check its address, and the token's access."
        if status >= 500:
            return "failed", "Try again later."
        return "refused a request", "Check its address; an old server may lack what was asked."

    def _excerpt(self, text: str) -> str:
        return safe_excerpt(text, self._secrets)


def _secrets_in(headers: dict[str, str]) -> list[str]:
    """Return the credentials in the headers, each without a scheme such as `Bearer`."""
    secrets = []
    for name, value in headers.items():
        if any(word in name.lower() for word in _SECRET_HEADER_WORDS):
            secrets.append(value.rpartition(" ")[2])
    return secrets


def _error_message(response: httpx.Response) -> str:
    """Return the message in the JSON body of an error response, or "" if it has none."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return ""
    if isinstance(body, dict):
        for key in ("message", "error_description", "error"):
            message = body.get(key)
            if isinstance(message, dict):  # as OpenAI's API nests it
                message = message.get("message")
            if isinstance(message, str):
                return message
    return ""
