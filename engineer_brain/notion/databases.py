"""Finds or creates the databases under a page, and maps a tasks database of the user's."""

import re
from urllib.parse import urlsplit
from uuid import UUID

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.wording import excerpt, listing, unknown_choice_error
from engineer_brain.notion.api import Json, NotionApi
from engineer_brain.notion.link import LinkedDatabase
from engineer_brain.notion.schema import DATABASES, DONE, ID, Database, DatabaseName, Property
from engineer_brain.notion.table import fits
from engineer_brain.notion.values import rich_text

SHARE_IT = "In Notion, open it, choose ••• and Connections, and add your integration."
_MAPPED = ("title", "status", "date", "owner", "source", "id", "done")
_ID_AT_END = re.compile(r"[0-9a-f]{32}$")


def notion_id(text: str, what: str) -> str:
    """Return the id in a link to a page or database, or in a bare id. The link itself is never opened."""
    try:
        path = urlsplit(text.strip()).path
    except ValueError:
        path = ""
    found = _ID_AT_END.search(path.rstrip("/").replace("-", "").lower())
    if not found:
        raise InputError(f"{what} is neither a Notion link nor an id.", "In Notion, choose Share and Copy link.")
    return str(UUID(found[0]))


def parse_mapping(pairs: list[str]) -> dict[str, str]:
    """Return what each `--map` names, by our key."""
    mapping = {}
    for pair in pairs:
        key, _, name = pair.partition("=")
        key = key.strip().casefold()
        if not name.strip():
            raise InputError(f"--map cannot be '{excerpt(pair)}'.", "Give KEY=PROPERTY, such as status=Stage.")
        if key not in _MAPPED:
            raise unknown_choice_error("key of --map", key, _MAPPED)
        mapping[key] = name.strip()
    return mapping


def find_own_source(api: NotionApi, database: Database, children: list[Json]) -> Json | None:
    """Return the data source that an earlier run made among a page's `children`: it has our title and a Brain ID."""
    for block in children:
        if block["type"] == "child_database" and block["child_database"]["title"] == database.title:
            found = api.find(f"databases/{block['id']}")
            if found and found["data_sources"]:
                source = _first_source(api, found)
                if ID.name in source["properties"]:
                    return source
    return None


def create_source(api: NotionApi, database: Database, page: str) -> Json:
    """Create a database, without its relations. `link_own_source` adds those whose other end was chosen too."""
    properties = {prop.name: _definition(prop) for prop in database.properties if not prop.related}
    request = {
        "parent": {"type": "page_id", "page_id": page},
        "title": rich_text(database.title),
        "initial_data_source": {"properties": properties},
    }
    return _first_source(api, api.request("POST", "databases", request))


def link_own_source(
    api: NotionApi,
    database: Database,
    source: Json,
    known_ids: dict[str, str],
    others: dict[DatabaseName, LinkedDatabase],
) -> LinkedDatabase:
    """Return the link to a data source of ours, and give it back any property that it has lost."""
    present = {column["id"]: column for column in source["properties"].values()}
    property_ids = {}
    for prop in database.properties:
        column = present.get(known_ids.get(prop.key))
        if prop.related:
            if prop.related not in others:
                continue
            column = _relation(api, source, column["name"] if column else prop.name, others[prop.related].source)
        elif not column or not fits(prop, column["type"]):
            column = _column_or_new(api, source, prop, prop.name)
        property_ids[prop.key] = column["id"]
    return LinkedDatabase(source["id"], property_ids)


def link_users_tasks(api: NotionApi, database_id: str, mapping: dict[str, str]) -> LinkedDatabase:
    """Return the link to the user's tasks database. The only change to it is a property for the Brain ID."""
    found = api.find(f"databases/{database_id}")
    if not found:
        raise InputError("Notion has no such tasks database, or it is not shared.", SHARE_IT)
    if len(found["data_sources"]) != 1:
        raise InputError("That database has several data sources, or none.", "Give one that has a single source.")
    source = _first_source(api, found)
    columns = {}
    for prop in DATABASES["tasks"].properties:
        if prop is not ID and (column := _mapped_column(source, prop, mapping.get(prop.key))):
            columns[prop.key] = column
    done = _done_statuses(columns.get("status"), mapping.get("done"))
    columns[ID.key] = _column_or_new(api, source, ID, mapping.get(ID.key, ID.name))
    property_ids = {key: column["id"] for key, column in columns.items()}
    if len(set(property_ids.values())) < len(property_ids):
        raise InputError("--map gives one property two uses.", "Name another property for one of them.")
    return LinkedDatabase(source["id"], property_ids, is_users=True, done=done)


def _first_source(api: NotionApi, database: Json) -> Json:
    return api.request("GET", f"data_sources/{database['data_sources'][0]['id']}")


def _definition(prop: Property) -> Json:
    if prop.type == "select":
        return {"select": {"options": [{"name": option} for option in prop.options]}}
    return {prop.type: {}}


def _column_or_new(api: NotionApi, source: Json, prop: Property, name: str) -> Json:
    """Return the source's property of this name, which is added if there is none. The title may have any name."""
    if prop.type == "title" and (title := _mapped_column(source, prop, None)):
        return title
    if name not in source["properties"]:
        source = api.request("PATCH", f"data_sources/{source['id']}", {"properties": {name: _definition(prop)}})
    column: Json = source["properties"][name]
    if not fits(prop, column["type"]):
        raise _wrong_type_error(column, prop.type)
    return column


def _relation(api: NotionApi, source: Json, name: str, target: str) -> Json:
    """Return the relation of this name to `target`, which is added or pointed there if need be.

    It is one-way, so that writing it changes no other row.
    """
    column: Json | None = source["properties"].get(name)
    if column and column["type"] != "relation":
        raise _wrong_type_error(column, "relation")
    if column and column["relation"]["data_source_id"] == target:
        return column
    definition = {"relation": {"data_source_id": target, "type": "single_property", "single_property": {}}}
    source = api.request("PATCH", f"data_sources/{source['id']}", {"properties": {name: definition}})
    return dict(source["properties"][name])


def _wrong_type_error(column: Json, wanted: str) -> InputError:
    message = f"The property '{excerpt(column['name'])}' has the type {column['type']}, and not {wanted}."
    return InputError(message, "Rename it in Notion, and run the command again.")


def _mapped_column(source: Json, prop: Property, name: str | None) -> Json | None:
    """Return the property that `name` names. Without one, only the title and a status are found, by type or name."""
    fitting: list[Json] = [column for column in source["properties"].values() if fits(prop, column["type"])]
    for column in fitting:
        if name is None:
            is_meant = column["type"] in ("title", "status") or (prop.key == "status" and column["name"] == prop.name)
        else:
            is_meant = column["name"].casefold() == name.casefold()
        if is_meant:
            return column
    if name is not None:
        names = listing((excerpt(column["name"]) for column in fitting), 10) or "none"
        message = f"The tasks database has no property '{excerpt(name)}' that can hold a {prop.key}."
        raise InputError(message, f"Those that can: {names}.")
    return None


def _done_statuses(column: Json | None, named: str | None) -> tuple[str, ...]:
    """Return the statuses of a finished task: those named, else those in the last group of a status property."""
    if column is None or column["type"] == "checkbox":
        return (DONE,)
    options = {option["id"]: option["name"] for option in column[column["type"]]["options"]}
    if named:
        done = tuple(name.strip() for name in named.split(","))
        for name in done:
            if name not in options.values():
                raise unknown_choice_error("status", name, options.values())
        return done
    if groups := column[column["type"]].get("groups"):
        return tuple(options[option_id] for option_id in groups[-1]["option_ids"])
    return (DONE,)
