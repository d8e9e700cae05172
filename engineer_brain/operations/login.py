"""`login` and `logout`. A credential is tested before it is stored, and no result holds one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from engineer_brain.connections import gh, logins
from engineer_brain.connections.connection import Connection, Deadline
from engineer_brain.connections.failures import redact, safe_error, secret_forms
from engineer_brain.connections.lookup import (
    ConnectionLookup,
    checked_token,
    environment_address,
    find_connection,
    missing_detail,
    service_address,
    webhook_connection,
)
from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.services import CONNECTABLE, SERVICES, ServiceSpec
from engineer_brain.core.storage.files import remove_file, write_private
from engineer_brain.core.text.escaping import one_line
from engineer_brain.sources.services import last_answers
from engineer_brain.sources.services.gather import call_service
from engineer_brain.sources.services.protocol import load_service

_VERIFY_SECONDS = 20


@dataclass(frozen=True)
class ServiceState:
    """Whether one service is connected, and how."""

    name: str
    title: str
    connected: bool = False
    address: str | None = None
    origin: str | None = None
    """Where the token comes from: the name of an environment variable, `login` or `gh`."""
    account: str | None = None
    """The account's name, as it was at login."""


@dataclass(frozen=True)
class Connections:
    services: list[ServiceState]
    warnings: list[Notice]


@dataclass(frozen=True)
class Login:
    service: str
    title: str
    address: str
    account: str
    kept_in: str
    """Where the token is stored: `keyring`, `gh` or a file's path. Empty if there is no token."""
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Logout:
    service: str
    title: str
    removed: bool
    """Whether there was a login to remove."""
    warnings: list[Notice]


def list_connections() -> Connections:
    """List which services are connected, and where each token comes from. No service is contacted."""
    states: list[ServiceState] = []
    warnings: list[Notice] = []
    for service in CONNECTABLE.values():
        try:
            lookup = find_connection(service.name)
        except BrainError as error:
            warnings.append(Notice.of(service.name, error))
            lookup = ConnectionLookup()
        warnings += lookup.warnings
        states.append(_service_state(service, lookup))
    return Connections(states, warnings)


def earlier_login(service: ServiceSpec) -> logins.StoredLogin | None:
    """Return the stored login, if any, so that renewing a token needs only the token."""
    return logins.read_unless_damaged(service.name)


def login_address(service: ServiceSpec, url: str | None, *, allow_http: bool = False) -> str | None:
    """Return the address to log in to: `url`, else that of the earlier login, else the service's default.

    Return None if the user must still name one.
    """
    if url is not None:
        return service_address(url, "--url", allow_http=allow_http)
    if earlier := earlier_login(service):
        return earlier.address
    from_environment = environment_address(service)
    if from_environment != service.default_address:
        # A token for the company's server must not be tried on the public one.
        message = f"Your environment names {from_environment}, but `login` takes no address from there."
        raise InputError(message, "Give --url.")
    return service.default_address


def login(service: ServiceSpec, address: str, token: str, detail: str | None = None) -> Login:
    """Test a token against the service, then store it. `detail` is the value of the service's `Detail`."""
    token = token.strip()
    detail = (detail or "").strip()
    if missing := missing_detail(service, address, detail):
        raise InputError(missing.missing, f"Give --{missing.name}.")
    if token:
        checked_token(token, "The token")
    elif service.secret != "optional token":
        raise InputError("The token is empty.", "Paste it at the prompt, or pipe it in with --token-stdin.")
    options = {service.detail.name: detail} if service.detail and detail else {}
    return _verify_and_store(service, Connection(address, token, options))


def login_with_webhook(service: ServiceSpec, address: str) -> Login:
    """Test a webhook, then store its address as a secret."""
    return _verify_and_store(service, webhook_connection(address.strip(), "That"))


def login_with_browser(service: ServiceSpec, client_secrets: Path, notify: Callable[[str], None]) -> Login:
    """Sign in with OAuth, then test and store the grant. `notify` shows the user the link to open."""
    try:
        connection = import_module(service.module).authorize(client_secrets, notify)
    except Exception as error:
        raise safe_error(service.title, error, None) from None
    return _verify_and_store(service, connection)


def login_with_gh() -> Login:
    """Connect GitHub with the token of the `gh` command. This undoes `logout github`, and drops a token of our own."""
    service = SERVICES["github"]
    address = environment_address(service) or ""
    token = gh.token_for(address)
    if not token:
        raise InputError(f"`gh` has no token for {address}.", "Run `gh auth login`, or leave out --gh.")
    account = _verify(service, Connection(address, checked_token(token, "The answer of `gh auth token`")))
    logins.remove(service.name)
    remove_file(gh.opt_out_file())
    return Login(service.name, service.title, address, account, "gh", _override_warnings(service))


def logout(service: ServiceSpec) -> Logout:
    """Delete the stored login and the service's cached answers. The token stays valid at the service."""
    had_login = logins.record_file(service.name).exists()
    token_deleted = logins.remove(service.name)
    warnings = []
    if had_login and not token_deleted:
        message = f"No token for {service.title} could be deleted; the keyring may be locked."
        warnings.append(Notice(service.name, message, "Delete any entry of engineer-brain's for it there."))
    last_answers.delete_all(service.name)
    if service.name == "github":
        had_login = had_login or _token_origin(service) == "gh"
        write_private(gh.opt_out_file(), b"")
    return Logout(service.name, service.title, had_login, warnings + _override_warnings(service))


def _service_state(service: ServiceSpec, lookup: ConnectionLookup) -> ServiceState:
    if not lookup.connection:
        return ServiceState(service.name, service.title)
    account = None
    if lookup.origin == "login" and (stored := logins.read(service.name)):
        account = stored.account
    return ServiceState(service.name, service.title, True, lookup.connection.address, lookup.origin, account)


def _verify_and_store(service: ServiceSpec, connection: Connection) -> Login:
    account = _verify(service, connection)
    secret_file = logins.save(service.name, connection, account)
    kept_in = str(secret_file or "keyring") if connection.secret else ""
    return Login(service.name, service.title, connection.address, account, kept_in, _override_warnings(service))


def _verify(service: ServiceSpec, connection: Connection) -> str:
    """Test the credential, and return the name of its account."""
    deadline = Deadline.after(_VERIFY_SECONDS)

    def whoami() -> str:
        return load_service(service).whoami(connection, deadline)

    try:
        account = call_service(service.name, connection, deadline, whoami)
    except BrainError as error:
        fix = error.fix
        is_for_later = "engineer-brain login" in fix or "--offline" in fix  # neither helps someone who is logging in
        if is_for_later and service.secret != "address":
            fix = "Check the token, its scopes and the address, and try again."
        raise type(error)(error.message, f"Nothing was stored. {fix}") from None
    return one_line(redact(account, secret_forms(connection)))


def _token_origin(service: ServiceSpec) -> str | None:
    try:
        return find_connection(service.name).origin
    except BrainError:
        return None


def _override_warnings(service: ServiceSpec) -> list[Notice]:
    """Return a warning if an environment variable connects the service, since it overrides any stored login."""
    origin = _token_origin(service)
    if origin in (None, "login", "gh"):
        return []
    message = f"{origin} is set, and {service.title} is connected through it whatever is stored."
    return [Notice(service.name, message, f"Unset {origin}.")]
