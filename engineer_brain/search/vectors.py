"""The vectors of all texts ever embedded, by their content, so that none is embedded twice."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from engineer_brain.core.progress import Progress
from engineer_brain.search.database import CacheFile, writing
from engineer_brain.search.embedder import DIMENSIONS, MODEL, Embedder

if TYPE_CHECKING:
    from engineer_brain.search.embedder import Vectors

_SCHEMA = ("CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)",)
_STORED_AS = "<f2"
_BATCH = 32


def vector_file(path: Path | None) -> CacheFile:
    """Apart from the index, which is cheap to make again."""
    return CacheFile(path, _SCHEMA, MODEL)


class VectorCache:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def keys(self) -> set[bytes]:
        return {key for (key,) in self._database.execute("SELECT key FROM vectors")}

    def add(self, texts: Mapping[bytes, str], embedder: Embedder, progress: Progress) -> int:
        """Returns how many it embedded. Each batch is saved, and runs side by side share the work."""
        database, embedded = self._database, 0
        keys = sorted(texts, key=lambda key: len(texts[key]))  # a batch is padded to its longest text
        done, total = 0, sum(map(len, texts.values()))
        for start in range(0, len(keys), _BATCH):
            progress(f"Embedding {len(keys):,} new texts", done / max(total, 1))
            batch = keys[start : start + _BATCH]
            done += sum(len(texts[key]) for key in batch)
            with writing(database):
                new = [k for k in batch if not database.execute("SELECT 1 FROM vectors WHERE key = ?", (k,)).fetchone()]
                vectors = embedder.embed([texts[key] for key in new]).astype(_STORED_AS)
                database.executemany("INSERT INTO vectors VALUES (?, ?)", zip(new, map(bytes, vectors), strict=True))
            embedded += len(new)
        return embedded

    def similarities(self, vector: "Vectors") -> dict[bytes, float]:
        """Of every text to `vector`."""
        import numpy as np

        found: dict[bytes, float] = {}
        cursor = self._database.execute("SELECT key, vector FROM vectors")
        while rows := cursor.fetchmany(2048):
            keys, stored = zip(*rows, strict=True)
            matrix = np.frombuffer(b"".join(stored), _STORED_AS).reshape(len(keys), DIMENSIONS).astype(np.float32)
            products = np.einsum("ij,j->i", matrix, vector)  # unlike `@`, it starts no threads
            if not (np.abs(products) < 1.01).all():
                raise sqlite3.DatabaseError("a vector is damaged")
            found.update(zip(keys, products.tolist(), strict=True))
        return found
