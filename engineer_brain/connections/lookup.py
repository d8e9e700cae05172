"""Finds a service's address and secret: in the environment, else in a stored login, else from `gh`.

Nothing here reads a workspace, and an address from one place never meets a secret from another.
"""

import os
import re
from dataclasses import dataclass, field

from engineer_brain.connections import gh, logins
from engineer_brain.connections.addresses import checked_address, site_of_webhook
from engineer_brain.connections.connection import Connection
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.services import CONNECTABLE, Detail, ServiceSpec

_ENTERPRISE_TOKEN_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_API_PATH = re.compile(r"(/api/v[34]|/api/graphql|/graphql)$")
_GITHUB_CLOUD = re.compile(r"https://(?:api\.|www\.)?(github\.com|[^./]+\.ghe\.com)")


@dataclass(frozen=True)
class ConnectionLookup:
    connection: Connection | None = None
    """None if the service is not connected."""
    origin: str | None = None
    """Where the token comes from: the name of an environment variable, `login` or `gh`."""
    warnings: list[Notice] = field(default_factory=list)


def find_connection(name: str) -> ConnectionLookup:
    """Look up the connection to a service, with a warning if its environment variables are only half set."""
    service = CONNECTABLE[name]
    address = environment_address(service)
    if from_environment := _from_environment(service, address):
        return from_environment

    connection, origin = _from_login_or_gh(name, address)
    warnings = []
    if half_set := _half_set_variables(service, address, connection):
        given, missing = half_set
        warnings.append(_half_set_warning(service, given, missing, connection))
    return ConnectionLookup(connection, origin, warnings)


def environment_address(service: ServiceSpec) -> str | None:
    """Return the address that the environment gives for a service, or else the service's default."""
    variable = _first_set(service.address_variables)
    if not variable:
        return service.default_address
    allow_http = _variable("ENGINEER_BRAIN_ALLOW_HTTP") == "1"
    return service_address(_variable(variable), variable, allow_http=allow_http)


def service_address(text: str, origin: str, *, allow_http: bool) -> str:
    """Check an address, and return that of the site itself, even if `text` is that of its API."""
    address = _API_PATH.sub("", checked_address(text, origin, allow_http=allow_http))
    if cloud := _GITHUB_CLOUD.fullmatch(address):
        return f"https://{cloud[1]}"
    return address


def checked_token(token: str, origin: str) -> str:
    """Return the token, or raise `InputError` if it cannot go in a header. A library's error would quote it."""
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{origin} holds spaces or characters that no token has.", "Copy the token again, alone.")
    return token


def webhook_connection(address: str, origin: str) -> Connection:
    """Return the connection to a webhook. Its whole address is the secret, and only its site may be shown."""
    return Connection(site_of_webhook(address, origin), address)


def missing_detail(service: ServiceSpec, address: str, value: str | None) -> Detail | None:
    """Return the service's detail if `address` requires it and `value` is empty."""
    if service.detail and not value and re.match(service.detail.needed_at, address):
        return service.detail
    return None


def _from_environment(service: ServiceSpec, address: str | None) -> ConnectionLookup | None:
    """Return the connection that the environment gives, or None unless all that it needs is set."""
    token_variable = _first_set(_token_variables(service, address))
    if token_variable and service.secret == "address":
        return ConnectionLookup(webhook_connection(_variable(token_variable), token_variable), token_variable)
    detail = _detail_value(service)
    if not address or missing_detail(service, address, detail):
        return None
    options = {service.detail.name: detail} if service.detail and detail else {}
    if token_variable:
        token = checked_token(_variable(token_variable), token_variable)
        return ConnectionLookup(Connection(address, token, options), token_variable)
    if service.secret == "optional token":
        return ConnectionLookup(Connection(address, "", options), _first_set(service.address_variables))
    return None


def _detail_value(service: ServiceSpec) -> str:
    return _variable(service.detail.variable) if service.detail else ""


def _from_login_or_gh(name: str, address: str | None) -> tuple[Connection | None, str | None]:
    """Return the connection that a stored login or `gh` gives, and its origin."""
    if stored := logins.read(name):
        return logins.load_connection(name, stored), "login"
    if name != "github" or not address or gh.opt_out_file().exists():
        return None, None
    if token := gh.token_for(address):
        return Connection(address, checked_token(token, "The answer of `gh auth token`")), "gh"
    return None, None


def _token_variables(service: ServiceSpec, address: str | None) -> tuple[str, ...]:
    """Return the variables that may hold a token for `address`, in order of precedence."""
    if service.name != "github" or _GITHUB_CLOUD.fullmatch(address or ""):
        return service.token_variables
    # With GH_HOST, GH_TOKEN is still github.com's. GITHUB_API_URL comes from Actions, with that server's own token.
    if _first_set(service.address_variables) == "GITHUB_API_URL":
        return _ENTERPRISE_TOKEN_VARIABLES + service.token_variables
    return _ENTERPRISE_TOKEN_VARIABLES


def _half_set_variables(service: ServiceSpec, address: str | None, used: Connection | None) -> tuple[str, str] | None:
    """Return a variable that is set and the one that it lacks, for an environment that gave no connection."""
    token_variables = _token_variables(service, address)
    detail_variable = service.detail.variable if service.detail else ""
    if token_variable := _first_set(token_variables):
        if address:
            return token_variable, detail_variable
        return token_variable, service.address_variables[0]
    if address_variable := _first_set(service.address_variables):
        if address == service.default_address or (used and address == used.address):
            return None
        if service.secret == "optional token":
            return address_variable, detail_variable
        return address_variable, token_variables[0]
    enterprise_variable = _first_set(_ENTERPRISE_TOKEN_VARIABLES)
    if service.name == "github" and not used and enterprise_variable:
        return enterprise_variable, "GH_HOST"
    return None


def _half_set_warning(service: ServiceSpec, given: str, missing: str, used: Connection | None) -> Notice:
    if used:
        outcome = f"the login for {used.address} was used"
        fix = f"Set {missing} too, or unset {given}."
    else:
        outcome = f"{service.title} was not checked"
        fix = f"Set {missing} too, or unset {given} and run `engineer-brain login {service.name}`."
    return Notice(service.name, f"{given} is set but {missing} is not, so {outcome}.", fix)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _first_set(variables: tuple[str, ...]) -> str | None:
    """Return the name of the first of the environment variables that has a value."""
    for name in variables:
        if _variable(name):
            return name
    return None
