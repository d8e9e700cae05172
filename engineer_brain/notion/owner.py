"""Finds the one person in Notion whose decisions count."""

from collections.abc import Collection

from engineer_brain.connections.failures import StatusError
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notion.api import Json, NotionApi
from engineer_brain.notion.link import Owner


def named_owner(api: NotionApi, name: str) -> Owner:
    """Return the one member with this email address, name or id."""
    found = _matching(_people(api), [name])
    if len(found) != 1:
        fix = "Give your email address there, and let the integration read user information with email addresses."
        raise InputError(f"'{excerpt(name)}' is not exactly one member of the Notion workspace.", fix)
    return _owner(found[0])


def evident_owner(api: NotionApi, addresses: Collection[str]) -> Owner | None:
    """Return the token's owner, else the member with one of the user's addresses, else the only member.

    The page's creator is no evidence: a colleague may have made it.
    """
    me = api.request("GET", "users/me")
    if me.get("type") == "person":
        return _owner(me)
    if person := me.get("bot", {}).get("owner", {}).get("user"):
        return _owner(person)
    people = _people(api)
    found = _matching(people, addresses) or people
    return _owner(found[0]) if len(found) == 1 else None


def _people(api: NotionApi) -> list[Json]:
    try:
        return [user for user in api.each("users") if user.get("type") == "person"]
    except StatusError as error:
        if error.status == 403:  # the integration may not read user information
            return []
        raise


def _matching(people: list[Json], names: Collection[str]) -> list[Json]:
    wanted = {name.strip().casefold() for name in names}
    found = []
    for person in people:
        known_as = (person["id"], person.get("name"), person.get("person", {}).get("email"))
        if any(name and name.casefold() in wanted for name in known_as):
            found.append(person)
    return found


def _owner(person: Json) -> Owner:
    return Owner(person["id"], one_line(person.get("name") or person["id"]))
