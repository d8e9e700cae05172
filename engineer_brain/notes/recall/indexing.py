"""What a source of documents is given, to bring the index in step with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.progress import Progress
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.proposals.waiting import WaitingChange, waiting_changes
from engineer_brain.notes.recall.documents import WRITINGS
from engineer_brain.search.document import Document
from engineer_brain.search.index import SearchIndex


@dataclass
class Indexing:
    """One run over all sources, inside the index's transaction."""

    index: SearchIndex
    workspace: Workspace
    settings: Settings
    authors: Sequence[str]
    now: datetime
    progress: Progress
    warnings: list[Notice] = field(default_factory=list)

    @cached_property
    def waiting(self) -> dict[str, list[WaitingChange]]:
        """The unreviewed changes, by the file that each would change."""
        return waiting_changes(self.workspace, self.now, self.warnings)

    def follow(
        self, source: str, stamps: Mapping[str, str], read: Callable[[str], Iterable[Document]], *, erase: bool = False
    ) -> None:
        """Make the index hold the documents of a source's items, such as its files, and of no others.

        `stamps` has a text for each item's key that changes when the item does. An item is `read` only if that is new,
        or empty. If that fails, it is a warning. With `erase`, what was taken out leaves no trace in the index's file.
        """
        indexed = self.index.state(source)
        changed = [key for key, stamp in stamps.items() if not stamp or indexed.get(index_key(key)) != stamp]
        self.index.removed.clear()
        for gone in indexed.keys() - map(index_key, stamps):
            self.index.replace(WRITINGS, f"/{source}/{gone}", ())
            self.index.set_state(source, gone, None)
        for done, key in enumerate(changed):
            if done % 100 == 99:
                self.progress(f"Indexing {source}", done / len(changed))
            stamp = stamps[key]
            try:
                documents = list(read(key))
            except BrainError as error:
                self.warnings.append(Notice.of(source, error))
                documents = []
                stamp = ""
            self.index.replace(WRITINGS, f"/{source}/{index_key(key)}", documents)
            if indexed.get(index_key(key)) != stamp:  # a search that writes nothing need not wait for the disk
                self.index.set_state(source, index_key(key), stamp)
        if erase and self.index.removed:
            self.index.erase_removed(WRITINGS)


def index_key(path: str) -> str:
    """Return a file's key in the index. A file name may hold bytes that are no text, which SQLite refuses."""
    if path.isprintable():
        return path
    return "//" + quote(path, errors="surrogatepass")
