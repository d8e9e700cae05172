"""`notion connect`: sets up the databases under a page. Running it again creates only what is missing."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from engineer_brain.connections.failures import catch_malformed_response
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.storage.locks import write_lock
from engineer_brain.core.text.wording import unknown_choice_error
from engineer_brain.notes.note import PLAIN, NoteKind
from engineer_brain.notion import databases
from engineer_brain.notion.api import TITLE, Json, NotionApi, open_api
from engineer_brain.notion.ledger import Ledger
from engineer_brain.notion.link import LinkedDatabase, NotionLink, Owner, load_link, notion_folder, save_link
from engineer_brain.notion.owner import evident_owner, named_owner
from engineer_brain.notion.schema import DATABASES, Database, DatabaseName
from engineer_brain.notion.table import Table
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.config import read_global_config
from engineer_brain.sources.git.identity import configured_people
from engineer_brain.sources.git.runner import Git

NO_OWNER = Notice(
    "notion",
    "It is not known who you are in Notion, so no decision or correction made there counts.",
    "Run `engineer-brain notion connect PAGE --owner EMAIL`.",
)
_KINDS: tuple[DatabaseName, ...] = get_args(DatabaseName)
_NOTE_KINDS = {database.note_kind for database in DATABASES.values()}
_REVIEW_KINDS = [kind for kind in (*get_args(NoteKind), PLAIN) if kind not in _NOTE_KINDS]
"""These have no database. Choosing one publishes its proposals and drafts in the review queue."""
_CHOICES = (*_KINDS, "all", *_REVIEW_KINDS)


@dataclass(frozen=True)
class ConnectedDatabase:
    kind: DatabaseName
    title: str
    action: Literal["created", "found", "mapped"]


@dataclass(frozen=True)
class ConnectResult:
    page: str
    owner: str | None
    """The name of the one person whose decisions count."""
    databases: list[ConnectedDatabase]
    warnings: list[Notice]


def connect(
    run: Run,
    page: Annotated[str, Argument("PAGE", help="The link to a page that you shared with your integration.")],
    *,
    kinds: Annotated[
        list[str] | None,
        Option("--kind", metavar="KIND", suggest=_CHOICES, help="Publish only this. Repeatable. At first, all eight."),
    ] = None,
    owner: Annotated[
        str | None, Option("--owner", metavar="EMAIL", help="You, in Notion. Only your decisions count.")
    ] = None,
    tasks: Annotated[
        str | None, Option("--tasks", metavar="DATABASE", help="The link to a tasks database that you already have.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option(
            "--map", metavar="KEY=PROPERTY", help="Its status, date, owner, source or id, or done=STATUS. Repeatable."
        ),
    ] = None,
) -> ConnectResult:
    """Find or create the chosen databases, and store the link to them. No row is published."""
    run.require_services()
    page_id = databases.notion_id(page, "PAGE")
    tasks_id = databases.notion_id(tasks, "--tasks") if tasks else None
    names = databases.parse_mapping(mapping or [])
    if names and not tasks_id:
        raise InputError("--map is about a tasks database of your own.", "Give its link with --tasks.")
    chosen, review_kinds = _parse_kinds(kinds or [])
    with open_api() as api, catch_malformed_response(TITLE):
        if not api.find(f"pages/{page_id}"):
            raise InputError("Notion has no such page, or it is not shared.", databases.SHARE_IT)
        with run.workspace.lock():  # which makes the folder a workspace
            pass
        with write_lock(notion_folder(run.workspace), "engineer-brain"):
            setup = _Setup(run, api, page_id)
            found_owner = setup.find_owner(owner)
            if tasks_id:
                setup.add(DATABASES["tasks"], databases.link_users_tasks(api, tasks_id, names), "mapped")
            for kind in chosen or setup.earlier_kinds or _KINDS:
                if kind not in setup.linked:
                    setup.find_or_create(DATABASES[kind])
            if not chosen:
                review_kinds = setup.earlier_review_kinds
            save_link(run.workspace, NotionLink(page_id, found_owner, setup.linked, review_kinds))
    if not found_owner:
        return ConnectResult(page_id, None, setup.connected, [*setup.warnings, NO_OWNER])
    return ConnectResult(page_id, found_owner.name, setup.connected, setup.warnings)


def _parse_kinds(values: list[str]) -> tuple[list[DatabaseName], tuple[str, ...]]:
    """Return the databases that `--kind` names, and the kinds without one. Each may be singular or plural."""
    words = set()
    for word in ",".join(values).casefold().replace(",", " ").split():
        forms = {word, word.removesuffix("s")} & {*_CHOICES, *_NOTE_KINDS}
        if not forms:
            raise unknown_choice_error("kind", word, _CHOICES)
        words |= forms
    review_kinds = tuple(kind for kind in _REVIEW_KINDS if kind in words)
    if review_kinds:
        words.add("review")
    chosen = [name for name, database in DATABASES.items() if words & {"all", name, database.note_kind}]
    return chosen, review_kinds


class _Setup:
    """The steps of one call of `connect`."""

    def __init__(self, run: Run, api: NotionApi, page: str) -> None:
        self._run = run
        self._api = api
        self._page = page
        earlier = load_link(run.workspace)
        self.earlier_kinds = list(earlier.databases) if earlier else []
        self.earlier_review_kinds = earlier.review_kinds if earlier else ()
        self._earlier = earlier if earlier and earlier.page == page else NotionLink(page, None, {})
        self._children: list[Json] = list(api.each(f"blocks/{page}/children"))
        self.linked: dict[DatabaseName, LinkedDatabase] = {}
        self.connected: list[ConnectedDatabase] = []
        self.warnings: list[Notice] = []

    def find_owner(self, name: str | None) -> Owner | None:
        if name:
            return named_owner(self._api, name)
        if self._earlier.owner:
            return self._earlier.owner
        addresses = [author for author in self._run.settings.authors if "@" in author]
        for person in configured_people([read_global_config(Git(self._run.workspace.root))]):
            addresses.append(person.email)
        return evident_owner(self._api, addresses)

    def find_or_create(self, database: Database) -> None:
        earlier = self._earlier.databases.get(database.name)
        source = self._api.find(f"data_sources/{earlier.source}") if earlier else None
        if earlier and source and earlier.is_users:
            self.add(database, earlier, "mapped")
            return
        known_ids = earlier.property_ids if earlier and source else {}
        action: Literal["created", "found"] = "found"
        source = source or databases.find_own_source(self._api, database, self._children)
        if not source:
            source = databases.create_source(self._api, database, self._page)
            action = "created"
        self.add(database, databases.link_own_source(self._api, database, source, known_ids, self.linked), action)

    def add(self, database: Database, linked: LinkedDatabase, action: Literal["created", "found", "mapped"]) -> None:
        self.linked[database.name] = linked
        self.connected.append(ConnectedDatabase(database.name, database.title, action))
        ledger = Ledger(self._run.workspace, linked.source, self.warnings)
        if ledger.records and database.name != "inbox":
            self._forget_what_is_lost(Table(self._api, database, linked, ledger, self.warnings))

    def _forget_what_is_lost(self, table: Table) -> None:
        """Forget the rows and properties that were deleted in Notion, so that the next sync publishes them anew."""
        earlier = self._earlier.databases.get(table.database.name, table.linked)
        kept_keys = dict(table.linked.property_ids.items() & earlier.property_ids.items())
        pages = {row.page for row in table.all_rows}
        for record in list(table.ledger.records.values()):
            if record.page and record.page not in pages:
                table.ledger.remove(record)
            else:
                record.values = {key: value for key, value in record.values.items() if key in kept_keys}
                table.ledger.save(record)
