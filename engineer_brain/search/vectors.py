"""Caches the vectors of the texts that were embedded, by their content, so that none is embedded twice."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from engineer_brain.core.progress import Progress
from engineer_brain.search.database import CacheFile, write_transaction
from engineer_brain.search.embedder import DIMENSIONS, MODEL, Embedder

if TYPE_CHECKING:
    from engineer_brain.search.embedder import Vectors

_SCHEMA = ("CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)",)
_STORED_DTYPE = "<f2"
_BATCH_SIZE = 32


def vector_file(path: Path | None) -> CacheFile:
    """Return the cache file for the vectors. It is apart from the index, which is cheap to make again."""
    return CacheFile(path, _SCHEMA, MODEL)


class VectorCache:
    """The vectors in a database that `vector_file` made, each under the `text_key` of its text."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def keys(self) -> set[bytes]:
        return {key for (key,) in self._database.execute("SELECT key FROM vectors")}

    def add(self, texts: Mapping[bytes, str], embedder: Embedder, progress: Progress) -> int:
        """Embed and store the texts that have no vector yet, and return how many those were.

        Each batch is saved at once, so processes that run side by side share the work.
        """
        keys = sorted(texts, key=lambda key: len(texts[key]))  # a batch is padded to its longest text
        total_length = sum(len(text) for text in texts.values())
        done_length = 0
        embedded = 0
        for start in range(0, len(keys), _BATCH_SIZE):
            progress(f"Embedding {len(keys):,} new texts", done_length / max(total_length, 1))
            batch = keys[start : start + _BATCH_SIZE]
            done_length += sum(len(texts[key]) for key in batch)
            with write_transaction(self._database):
                new = [key for key in batch if not self._has(key)]
                vectors = embedder.embed([texts[key] for key in new]).astype(_STORED_DTYPE)
                rows = zip(new, map(bytes, vectors), strict=True)
                self._database.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
            embedded += len(new)
        return embedded

    def keep_only(self, keys: set[bytes]) -> None:
        """Wipe all other vectors from the file. Much of a text can be worked out from its vector."""
        self._database.execute("PRAGMA secure_delete = ON")
        with write_transaction(self._database):
            self._database.executemany("DELETE FROM vectors WHERE key = ?", [(key,) for key in self.keys() - keys])

    def similarities(self, vector: "Vectors") -> dict[bytes, float]:
        """Return the similarity of every stored text to `vector`, by key."""
        import numpy as np

        found: dict[bytes, float] = {}
        cursor = self._database.execute("SELECT key, vector FROM vectors")
        while rows := cursor.fetchmany(2048):
            keys, stored = zip(*rows, strict=True)
            matrix = np.frombuffer(b"".join(stored), _STORED_DTYPE).reshape(len(keys), DIMENSIONS).astype(np.float32)
            products = np.einsum("ij,j->i", matrix, vector)  # unlike `@`, it starts no threads
            if not (np.abs(products) < 1.01).all():
                raise sqlite3.DatabaseError("a vector is damaged")
            found.update(zip(keys, products.tolist(), strict=True))
        return found

    def _has(self, key: bytes) -> bool:
        return self._database.execute("SELECT 1 FROM vectors WHERE key = ?", (key,)).fetchone() is not None
