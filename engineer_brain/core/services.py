"""What `login` connects. A new source is a module in `sources/services/`, an entry in `SERVICES` and its tests."""

from collections import ChainMap
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.wording import did_you_mean

Subject = Literal["pull_requests", "reviews", "review_requests", "releases", "tickets", "events"]

_CODE_HOST_SUBJECTS: frozenset[Subject] = frozenset({"pull_requests", "reviews", "review_requests", "releases"})


class Detail(NamedTuple):
    """A value that a service needs beside its address and secret, such as Jira's email. It is no secret itself."""

    name: str
    """Its key in `Connection.options`, and its option of `login`."""
    variable: str
    missing: str
    """The error for a login without it."""
    needed_at: str = ""
    """A pattern for the addresses that require it. By default, all do."""


@dataclass(frozen=True)
class ServiceSpec:
    """What is known of a service without loading its module: what it offers, and how to log in to it."""

    name: str
    title: str
    module: str
    """The module that talks to it. `login` calls its `whoami`."""
    guidance: str
    """How to get a credential. `{address}` is filled in."""
    default_address: str | None = None
    token_variables: tuple[str, ...] = ()
    address_variables: tuple[str, ...] = ()
    subjects: frozenset[Subject] = frozenset()
    secret: Literal["token", "optional token", "address"] = "token"
    """What its secret is. A webhook's is its whole address, which `token_variables` then hold."""
    detail: Detail | None = None

    @property
    def secret_name(self) -> str:
        """What messages call its secret."""
        return "address" if self.secret == "address" else "token"


SERVICES = {
    service.name: service
    for service in (
        ServiceSpec(
            name="github",
            title="GitHub",
            module="engineer_brain.sources.services.github",
            subjects=_CODE_HOST_SUBJECTS,
            guidance="Create a classic token at {address}/settings/tokens with the scopes repo and read:org.\n"
            "If your organisation uses single sign-on, authorise the token for it there.",
            default_address="https://github.com",
            token_variables=("GH_TOKEN", "GITHUB_TOKEN"),
            address_variables=("GH_HOST", "GITHUB_API_URL"),
        ),
        ServiceSpec(
            name="gitlab",
            title="GitLab",
            module="engineer_brain.sources.services.gitlab",
            subjects=_CODE_HOST_SUBJECTS,
            guidance="Create a token at {address}/-/user_settings/personal_access_tokens with the scopes\n"
            "read_api and read_user.",
            default_address="https://gitlab.com",
            token_variables=("GITLAB_TOKEN",),
            address_variables=("GITLAB_URL", "GITLAB_HOST"),
        ),
        ServiceSpec(
            name="jira",
            title="Jira",
            module="engineer_brain.sources.services.jira",
            subjects=frozenset({"tickets"}),
            guidance="Jira Cloud: create an API token at "
            "https://id.atlassian.com/manage-profile/security/api-tokens;\n"
            "it goes with your account's email. A token with scopes needs read:jira-work and read:jira-user, and\n"
            "--url https://api.atlassian.com/ex/jira/CLOUD_ID; your site shows its id at /_edge/tenant_info.\n"
            "Data Center: create a personal access token in your profile at {address}, and give no email.",
            token_variables=("JIRA_API_TOKEN",),
            address_variables=("JIRA_URL",),
            detail=Detail(
                "email",
                "JIRA_EMAIL",
                "Jira Cloud needs the email of the token's account.",
                needed_at=r"https://([^/]+\.atlassian\.net|api\.atlassian\.com)(/|$)",
            ),
        ),
        ServiceSpec(
            name="linear",
            title="Linear",
            module="engineer_brain.sources.services.linear",
            subjects=frozenset({"tickets"}),
            guidance="Create a personal API key with read access in Linear, under Settings, Security & access.",
            default_address="https://api.linear.app",
            token_variables=("LINEAR_API_KEY",),
            address_variables=("LINEAR_API_URL",),
        ),
        ServiceSpec(
            name="gcal",
            title="Google Calendar",
            module="engineer_brain.sources.services.gcal",
            subjects=frozenset({"events"}),
            guidance="At https://console.cloud.google.com, enable the Google Calendar API in a project, create an\n"
            "OAuth client of the type Desktop app, and download its JSON file.",
            default_address="https://www.googleapis.com",
            token_variables=("GCAL_ACCESS_TOKEN",),
            address_variables=("GCAL_API_URL",),
        ),
    )
}
"""The sources of activity, which reports ask."""

_OTHER_CONNECTIONS = {
    service.name: service
    for service in (
        ServiceSpec(
            name="slack",
            title="Slack",
            module="engineer_brain.connections.slack",
            guidance="At https://api.slack.com/apps, create an app, switch on Incoming Webhooks, add one for your\n"
            "channel, and copy its address. Whoever has that address can post there.",
            token_variables=("SLACK_WEBHOOK_URL",),
            secret="address",
        ),
        ServiceSpec(
            name="notion",
            title="Notion",
            module="engineer_brain.notion.api",
            guidance="At https://www.notion.so/profile/integrations, create an internal integration that may read,\n"
            "update and insert content, and read user information with email addresses. Copy its secret.",
            default_address="https://api.notion.com",
            token_variables=("NOTION_TOKEN",),
            address_variables=("NOTION_URL",),
        ),
        ServiceSpec(
            name="model",
            title="Model API",
            module="engineer_brain.connections.model",
            guidance="Give the API key for {address}. If it needs none, as a local server may not, press Enter.",
            token_variables=("ENGINEER_BRAIN_MODEL_KEY",),
            address_variables=("ENGINEER_BRAIN_MODEL_URL",),
            secret="optional token",
            detail=Detail("model", "ENGINEER_BRAIN_MODEL", "There is no default model."),
        ),
    )
}
CONNECTABLE = ChainMap(_OTHER_CONNECTIONS, SERVICES)
"""All that `login` takes: the sources, then the connections that are used only on request."""


def _offering(subject: Subject) -> tuple[str, ...]:
    return tuple(name for name, service in SERVICES.items() if subject in service.subjects)


HOSTS = _offering("pull_requests")
TRACKERS = _offering("tickets")
CALENDARS = _offering("events")


def service_named(word: str) -> ServiceSpec:
    """Return the service that the user calls `word`, or raise `InputError`."""
    name = word.lower()
    if name == "calendar":
        name = "gcal"
    if name not in CONNECTABLE:
        fix = f"{did_you_mean(word, CONNECTABLE)}Name {', '.join(CONNECTABLE)}."
        # The word is not repeated: it may be a token, pasted in the wrong place.
        raise InputError("There is no such service.", fix)
    return CONNECTABLE[name]
