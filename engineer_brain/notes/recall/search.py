"""Searching an index that is up to date: by keywords and, where a model is at hand, by meaning."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.progress import Progress
from engineer_brain.core.text.wording import did_you_mean, plural, shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.recall.documents import COLLECTIONS
from engineer_brain.search import embedder
from engineer_brain.search.database import is_on_disk, write_transaction
from engineer_brain.search.finder import passage_keys, texts_to_embed
from engineer_brain.search.index import SearchIndex
from engineer_brain.search.query import SearchQuery, kind_key
from engineer_brain.search.vectors import VectorCache, vector_file

_MOST_TEXTS_WITHOUT_CACHE = 200
"""How many texts are worth embedding where their vectors cannot be kept."""


def cache_path(workspace: Workspace, name: str) -> Path | None:
    """Return where to keep a database, or None outside a workspace: a search does not turn a folder into one."""
    if not workspace.folder.is_dir():
        return None
    return workspace.cache / name


def erase_unused_vectors(workspace: Workspace, index: SearchIndex, warnings: list[Notice]) -> None:
    """Wipe the vectors of the texts that the index no longer holds, even while search by meaning is off."""
    path = cache_path(workspace, "vectors.db")
    if path and path.exists():
        in_use = passage_keys(index)
        vector_file(path).use(lambda database: VectorCache(database).keep_only(in_use), warnings)


@dataclass
class SemanticMatcher:
    """Compares a query with the indexed passages by meaning, embedding those that have no vector yet."""

    workspace: Workspace
    index: SearchIndex
    offline: bool
    progress: Progress
    embedded: int = 0
    """How many texts it has embedded."""

    def similarities(self, query: SearchQuery, warnings: list[Notice]) -> dict[bytes, float] | None:
        """Return each passage's similarity to the query, or None, with a warning, where the model cannot be used."""
        try:
            similarities, is_complete = self._compare(query, warnings)
            if not is_complete:  # damage showed late, and the vector file is new
                similarities, _ = self._compare(query, warnings)
        except embedder.EmbedderError as error:
            warnings.append(Notice("semantic", f"{error.message} Only keywords were searched.", error.fix))
            return None
        return similarities

    def _compare(self, query: SearchQuery, warnings: list[Notice]) -> tuple[dict[bytes, float], bool]:
        """Return the similarities, and whether every vector that was stored beforehand is among them."""
        file = vector_file(cache_path(self.workspace, "vectors.db"))
        stored = file.use(lambda database: VectorCache(database).keys(), warnings)
        with write_transaction(self.index.database):
            texts = texts_to_embed(self.index, stored)

        def embed_and_compare(database: sqlite3.Connection) -> dict[bytes, float]:
            vectors = VectorCache(database)
            if len(texts) > _MOST_TEXTS_WITHOUT_CACHE and not is_on_disk(database):
                message = f"There is nowhere to keep the vectors of {plural(len(texts), 'text')}."
                fix = f"Run `engineer-brain init`, or make {self.workspace.cache} writable."
                raise embedder.EmbedderError(message, fix)
            model = embedder.load_embedder(offline=self.offline, progress=self.progress)
            self.embedded += vectors.add(texts, model, self.progress)
            return vectors.similarities(model.embed([query.text])[0])

        similarities = file.use(embed_and_compare, warnings)
        return similarities, stored <= similarities.keys()


def query_warnings(query: SearchQuery, index: SearchIndex) -> list[Notice]:
    """Return the reasons, if there are any, why a query can find nothing."""
    if not query.words and not query.is_narrowed:
        fix = "Give words, or a filter such as kind:decision."
        return [Notice("recall", "The query has no word to look for.", fix)]
    if not query.kinds:
        return []
    indexed_kinds: set[str] = set()
    for collection in COLLECTIONS:
        indexed_kinds.update(index.totals(collection))
    kinds = sorted(indexed_kinds)
    keys = {kind_key(kind) for kind in kinds}
    hint = f"The kinds here are {', '.join(kinds[:20])}." if kinds else "Leave the filter out."
    warnings = []
    for kind in query.kinds:
        if kind_key(kind) not in keys:
            message = f"Nothing is of the kind '{shorten(kind, 40)}'."
            warnings.append(Notice("recall", message, did_you_mean(kind, kinds) + hint))
    return warnings
