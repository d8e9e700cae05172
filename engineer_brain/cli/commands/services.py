"""The hand-written commands under "Services": `login`, `logout`, `prs`, `jira` and `gcal`."""

import sys
from collections.abc import Iterable
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.streams import read_stdin
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.services import CONNECTABLE, ServiceSpec, service_named
from engineer_brain.core.text.escaping import one_line
from engineer_brain.operations.parameters import Argument, Option

if TYPE_CHECKING:
    from engineer_brain.operations.login import Connections, Login, ServiceState

_LARGEST_TOKEN = 100_000  # bytes

_SERVICE = Argument("SERVICE", suggest=CONNECTABLE, help="The service.")


def ask_services(call: Call) -> None:
    """Run `prs` or `jira`."""
    result = call.result(call.run)
    _present_answer(call, result, result.sources.values())


def gcal(call: Call, action: str, start: str | None, end: str | None, days: int | None) -> None:
    """Run `gcal`, and take the 14 of `gcal upcoming 14` for the days."""
    if action == "upcoming" and days is None and start and start.isdecimal():
        call = call.with_values(days=int(start), start=None)
    result = call.result(call.run)
    _present_answer(call, result, [result.status])


def _present_answer(call: Call, result: object, statuses: Iterable[str]) -> None:
    """Print what services answered. If all that were asked failed, the warnings are the error, and always shown."""
    all_failed = set(statuses) - {"off"} == {"failed"}
    if all_failed:
        call.with_values(strict=False, quiet=False).present(call.run, result)
        sys.exit(RefusedError.exit_code)
    call.present(call.run, result)


def login(
    call: Call,
    service_name: Annotated[str | None, _SERVICE] = None,
    stray: Annotated[list[str] | None, Argument("", hidden=True, help="")] = None,
    url: Annotated[str | None, Option("--url", metavar="ADDRESS", help="Your Jira site or own server.")] = None,
    email: Annotated[str | None, Option("--email", metavar="EMAIL", help="Your account on Jira Cloud.")] = None,
    model: Annotated[str | None, Option("--model", metavar="NAME", help="For model: its name at --url.")] = None,
    token_stdin: Annotated[bool, Option("--token-stdin", help="Read the secret from standard input.")] = False,
    client_secrets: Annotated[
        Path | None, Option("--client-secrets", metavar="FILE", help="For gcal: your OAuth client's JSON file.")
    ] = None,
    use_gh: Annotated[bool, Option("--gh", help="For github: use the token of the gh command.")] = False,
    allow_http: Annotated[bool, Option("--allow-http", help="Accept an unencrypted --url.")] = False,
) -> None:
    """Log in to a service in the way that fits it, or list what is connected."""
    from engineer_brain.operations import login as operation

    if stray:  # the parser's own error would print them
        raise InputError("A token is never an argument: shells record those.", "Use the prompt, or --token-stdin.")
    details = {"--email": email, "--model": model}
    options = {
        "--url": url,
        **details,
        "--token-stdin": token_stdin,
        "--allow-http": allow_http,
        "--client-secrets": client_secrets,
        "--gh": use_gh,
    }
    given = [flag for flag, value in options.items() if value]
    if service_name is None:
        _refuse_others(given, [], "without a service")
        connections = operation.list_connections()
        call.output.present(connections, lambda: _connections_text(connections))
        return

    service = service_named(service_name)
    if service.name == "gcal":
        _refuse_others(given, ["--client-secrets"], "to gcal")
        if not client_secrets:
            raise InputError("Google Calendar needs --client-secrets FILE.", service.guidance)
        result = operation.login_with_browser(service, client_secrets.expanduser(), _tell)
    elif use_gh and service.name == "github":
        _refuse_others(given, ["--gh"], "with --gh")
        result = operation.login_with_gh()
    elif service.secret == "address":
        _refuse_others(given, ["--token-stdin"], f"to {service.name}, whose secret address is asked for or piped in")
        address = _read_secret(service, service.guidance, "Webhook address", token_stdin=token_stdin)
        result = operation.login_with_webhook(service, address)
    else:
        detail_flag = f"--{service.detail.name}" if service.detail else ""
        _refuse_others(given, ["--url", "--token-stdin", "--allow-http", detail_flag], f"to {service.name}")
        detail = details.get(detail_flag)
        result = _login_with_token(service, url, detail, token_stdin=token_stdin, allow_http=allow_http)
    call.output.present(result, lambda: _login_text(service, result))


def logout(call: Call, service_name: Annotated[str, _SERVICE]) -> None:
    from engineer_brain.operations import login as operation

    service = service_named(service_name)
    result = operation.logout(service)
    if result.removed:
        text = f"Logged out of {result.title}. The {service.secret_name} stays valid until you revoke it there."
    else:
        text = f"No login to {result.title} was stored."
    call.output.present(result, lambda: text)


def _refuse_others(given: list[str], allowed: list[str], case: str) -> None:
    """Raise for the first flag that was given and is not allowed in this case."""
    for flag in given:
        if flag not in allowed:
            raise InputError(f"{flag} does not apply {case}.", "See `engineer-brain login --help`.")


def _login_with_token(
    service: ServiceSpec, url: str | None, detail: str | None, *, token_stdin: bool, allow_http: bool
) -> "Login":
    """Log in with a token from stdin or, on a terminal, ask for it and for whatever else is missing."""
    from engineer_brain.connections.lookup import missing_detail
    from engineer_brain.operations import login as operation

    address = _service_address(service, url, allow_http=allow_http)
    if detail is None and service.detail:
        earlier = operation.earlier_login(service)
        if earlier and earlier.address == address:
            detail = earlier.options.get(service.detail.name)
    if _can_ask() and (missing := missing_detail(service, address, detail)):
        detail = _ask(missing.name.capitalize())
    guidance = service.guidance.format(address=address)
    token = _read_secret(service, guidance, f"Token for {address}", token_stdin=token_stdin)
    return operation.login(service, address, token, detail)


def _read_secret(service: ServiceSpec, guidance: str, question: str, *, token_stdin: bool) -> str:
    """Return the secret that the user types unseen or pipes in, or "" if it is optional and there is no way to ask."""
    if _can_ask():
        _tell(guidance)
        return _ask_hidden(question)
    if token_stdin and sys.stdin is not None:
        return read_stdin(_LARGEST_TOKEN)
    if service.secret == "optional token":
        return ""
    message = f"There is no terminal to ask for the {service.secret_name}."
    raise InputError(message, f"{guidance}\nPipe it in with --token-stdin.")


def _can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _service_address(service: ServiceSpec, url: str | None, *, allow_http: bool) -> str:
    """Return the address to log in to. The user is asked if neither `url`, an earlier login nor a default gives it."""
    from engineer_brain.connections.lookup import service_address
    from engineer_brain.operations.login import login_address

    address = login_address(service, url, allow_http=allow_http)
    if not address and _can_ask():
        answer = _ask(f"Address of your {service.title}")
        if answer:
            address = service_address(answer, "That", allow_http=allow_http)
    if not address:
        raise InputError(f"{service.title} needs an address.", "Give it with --url.")
    return address


def _ask(question: str) -> str:
    """Ask on stderr. typer's prompt writes to stdout, and ends on Ctrl-C with the exit code of findings."""
    print(f"{question}: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _ask_hidden(question: str) -> str:
    try:
        return getpass(f"{question}: ")
    except EOFError:
        _tell("")
        return ""


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _login_text(service: ServiceSpec, result: "Login") -> str:
    account = f" as {result.account}" if result.account else ""
    lines = [f"Logged in to {result.title} at {result.address}{account}."]
    secret = service.secret_name
    if result.kept_in == "keyring":
        lines.append(f"The {secret} is in your keyring.")
    elif result.kept_in == "gh":
        lines.append("The token stays with gh.")
    elif result.kept_in:
        lines.append(f"No keyring is available, so the {secret} is in a file that only you can read: {result.kept_in}")
    return "\n".join(lines)


def _connections_text(connections: "Connections") -> str:
    rows = [f"{service.name:8}{_state_text(service)}" for service in connections.services]
    return "\n".join([*rows, "", "Connect one with `engineer-brain login SERVICE`."])


def _state_text(service: "ServiceState") -> str:
    if not service.connected:
        return "not connected"
    account = f" as {service.account}" if service.account else ""
    return one_line(f"{service.address}{account}, from {service.origin}")
