"""`notion sync` and `notion status`."""

from contextlib import nullcontext
from dataclasses import replace

from engineer_brain.connections.failures import catch_malformed_response
from engineer_brain.core.errors import BrainError, InputError, Notice, RefusedError
from engineer_brain.core.storage.locks import write_lock
from engineer_brain.core.text.wording import plural
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.inbox.journal import read_inbox
from engineer_brain.notes.placement import notebook_on
from engineer_brain.notion.api import TITLE, NotionApi, open_api
from engineer_brain.notion.ledger import Ledger
from engineer_brain.notion.link import NotionLink, load_link, notion_folder
from engineer_brain.notion.local_items import LocalItems
from engineer_brain.notion.privacy import Privacy
from engineer_brain.notion.push import Publisher
from engineer_brain.notion.relations import Relations
from engineer_brain.notion.report import SyncReport
from engineer_brain.notion.schema import DATABASES
from engineer_brain.notion.snapshot import statuses_in, write_snapshot
from engineer_brain.notion.table import Table
from engineer_brain.operations.notes.review import list_proposals
from engineer_brain.operations.notion.connect import NO_OWNER
from engineer_brain.operations.notion.pull import Puller
from engineer_brain.operations.parameters import DryRun
from engineer_brain.operations.run import Run
from engineer_brain.operations.without_private import PrivateRepos


def sync(run: Run, *, dry_run: DryRun = False) -> SyncReport:
    """Pull what people did in Notion, and then publish what changed here."""
    run.require_services()
    with open_api() as api:
        link = load_link(run.workspace)
        if link is None:
            raise InputError("This workspace has no page in Notion.", "Run `engineer-brain notion connect PAGE`.")
        report = SyncReport(dry_run, link.owner.name if link.owner else None)
        lock = nullcontext() if dry_run else write_lock(notion_folder(run.workspace), "engineer-brain")
        try:
            with lock:
                _Sync(run, api, link, report).run()
        except RefusedError as error:
            if dry_run or not report.received:
                raise
            done = f"Before that, {plural(len(report.received), 'change')} came in: see `engineer-brain history --all`."
            raise RefusedError(f"{error.message} {done}", error.fix) from error
    return replace(report, warnings=list(dict.fromkeys(report.warnings)))


def status(run: Run) -> SyncReport:
    """Return what waits or conflicts. Notion is read, and nothing is written."""
    return sync(run, dry_run=True)


class _Sync:
    """The steps of one sync."""

    def __init__(self, run: Run, api: NotionApi, link: NotionLink, report: SyncReport) -> None:
        self._run = run
        self._api = api
        self._link = link
        self._report = report
        self._private_repos = PrivateRepos(run)

    def run(self) -> None:
        report = self._report
        owner_id = self._link.owner.id if self._link.owner else None
        if owner_id is None:
            report.warnings.append(NO_OWNER)
        tables = self._read_tables()
        local = self._read_files()
        for table in tables:
            table.match(local, self._run.as_of.date())
        # Decisions come first: a correction to a note could make its proposals stale.
        for table in sorted(tables, key=lambda table: table.database.name != "review"):
            Puller(self._run, table, owner_id, report).pull(local)
        if report.received and not report.dry_run:
            local = self._read_files()
        self._keep_statuses(tables, local)
        report.withheld.extend(dict.fromkeys(local.withheld))
        relations = Relations(local.notebook)
        for table in tables:
            with catch_malformed_response(TITLE):
                Publisher(self._api, table, relations, report, self._run.as_of.date()).push(local, self._run.progress)

    def _read_tables(self) -> list[Table]:
        tables: list[Table] = []
        warnings = self._report.warnings
        for name, linked in self._link.databases.items():
            self._run.progress(f"Reading {DATABASES[name].title}", len(tables) / len(self._link.databases))
            ledger = Ledger(self._run.workspace, linked.source, warnings, dry_run=self._report.dry_run)
            with catch_malformed_response(TITLE):
                tables.append(Table(self._api, DATABASES[name], linked, ledger, warnings))
        return tables

    def _read_files(self) -> LocalItems:
        workspace = self._run.workspace
        notebook = notebook_on(Notebook.read(workspace), self._run.as_of.date())
        queue = list_proposals(self._run, decided=True)
        self._report.warnings.extend(notebook.warnings + queue.warnings)
        privacy = Privacy(notebook.notes, self._private_repos.are_named_in)
        return LocalItems(notebook, read_inbox(workspace), queue.proposals, self._link, privacy)

    def _keep_statuses(self, tables: list[Table], local: LocalItems) -> None:
        statuses = self._report.statuses
        for table in tables:
            statuses += statuses_in(table, local)
        if self._report.dry_run:
            return
        text = self._run.templates.render("notion/snapshot.md.j2", statuses=statuses)
        try:
            write_snapshot(self._run.workspace, text, is_empty=not statuses)
        except BrainError as error:
            self._report.warnings.append(Notice.of("notion", error))
