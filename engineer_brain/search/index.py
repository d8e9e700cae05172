"""Stores documents in SQLite, and writes queries in the syntax of its full-text index, FTS5."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engineer_brain.search import analysis
from engineer_brain.search.database import CacheFile
from engineer_brain.search.document import Document, analyse
from engineer_brain.search.passages import passages, text_key
from engineer_brain.search.query import Phrase, SearchQuery

# The column `shelf` holds the name of a collection.
_SCHEMA = (
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, shelf TEXT, origin TEXT, digest BLOB, kind TEXT, moment INT,"
    " created INT, expires INT, weight REAL, length INT, passages BLOB)",
    "CREATE TABLE labels (label TEXT, created INT, id INT, PRIMARY KEY (label, created, id)) WITHOUT ROWID",
    "CREATE INDEX by_origin ON documents (shelf, origin)",
    "CREATE INDEX by_moment ON documents (shelf, moment)",
    "CREATE TABLE records (id INTEGER PRIMARY KEY, record TEXT)",
    "CREATE TABLE totals (shelf TEXT, kind TEXT, count INT, length INT, PRIMARY KEY (shelf, kind)) WITHOUT ROWID",
    "CREATE TABLE words (length INT, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID",
    "CREATE TABLE state (topic TEXT, key TEXT, value TEXT, PRIMARY KEY (topic, key)) WITHOUT ROWID",
)
_MAX_WORD_LENGTH = 32
_MAX_COMPLETIONS = 10


@dataclass(frozen=True)
class Collection:
    """Documents of one sort. Each collection has its own average length, and gives its own candidates."""

    name: str
    timed: bool = False
    """Whether its moments are exact, and a search as of some time hides the later ones. If not, they are days."""

    @property
    def table(self) -> str:
        """The name of its FTS5 table."""
        return f"terms_{self.name}"


def index_file(path: Path | None, collections: Sequence[Collection], version: str) -> CacheFile:
    """Return the cache file for an index of `collections`. `version` is that of the code that makes the documents."""
    schema = list(_SCHEMA)
    for collection in collections:
        schema.append(f"CREATE VIRTUAL TABLE {collection.table} USING fts5(title, body, hints, tokenize=ascii)")
    return CacheFile(path, tuple(schema), f"{analysis.VERSION} {version}")


class SearchIndex:
    """The documents in a database that `index_file` made. It is also their `Vocabulary`, for scoring.

    The caller holds a transaction.
    """

    def __init__(self, database: sqlite3.Connection, collections: Sequence[Collection]) -> None:
        self.database = database
        self.collections = collections
        self.added = 0
        """How many documents were indexed through this object."""
        self.removed: list[Document] = []
        """The documents that were taken out through this object, and not yet erased."""
        self.has_erased = False
        self._seen_words: set[str] = set()
        database.execute("PRAGMA secure_delete = ON")

    def replace(self, collection: Collection, origin: str, documents: Iterable[Document]) -> None:
        """Make these the documents of `origin`, such as a file. Those that it has already are left as they are."""
        select = "SELECT digest, id FROM documents WHERE shelf = ? AND origin = ?"
        old_ids = dict(self.database.execute(select, (collection.name, origin)))
        new_digests = set()
        for document in documents:
            record = json.dumps(vars(document))
            digest = hashlib.blake2b(record.encode(), digest_size=16).digest()
            if digest not in old_ids and digest not in new_digests:
                self._add(collection, origin, document, record, digest)
            new_digests.add(digest)
        for digest in old_ids.keys() - new_digests:
            self._remove(collection, old_ids[digest])

    def document(self, id: int) -> Document:
        [(record,)] = self.database.execute("SELECT record FROM records WHERE id = ?", (id,))
        return Document(**json.loads(record))

    def ids_of(self, collection: Collection, origin: str) -> list[int]:
        select = "SELECT id FROM documents WHERE shelf = ? AND origin = ?"
        return [id for (id,) in self.database.execute(select, (collection.name, origin))]

    def labelled(self, labels: Sequence[str], count: int, created: tuple[int, int] = (-(2**62), 2**62)) -> list[int]:
        """Return the documents that have most of these labels, and were created within these moments."""
        select = (
            f"SELECT id FROM labels WHERE label IN ({','.join('?' * len(labels))}) AND created BETWEEN ? AND ?"
            " GROUP BY id ORDER BY count(*) DESC, max(created) DESC, id LIMIT ?"
        )
        return [id for (id,) in self.database.execute(select, (*labels, *created, count))]

    def latest_holding(self, collection: Collection, phrases: Sequence[Phrase], count: int) -> list[int]:
        """Return the latest documents that hold any of the phrases."""
        select = (
            f"SELECT id FROM documents WHERE id IN (SELECT rowid FROM {collection.table}(?))"
            " ORDER BY moment DESC, id LIMIT ?"
        )
        return [id for (id,) in self.database.execute(select, (any_of(phrases), count))]

    def erase_removed(self, collection: Collection) -> None:
        """Wipe what `removed` left in the file: FTS5 keeps deleted terms until it merges, and we keep their words."""
        self.database.execute(f"INSERT INTO {collection.table} ({collection.table}) VALUES ('optimize')")
        written: set[str] = set()
        for document in self.removed:
            written |= analyse(document)[1]
        for word in _folded(written):
            if not self.document_frequency(analysis.stem(word)):
                self.database.execute("DELETE FROM words WHERE length = ? AND word = ?", (len(word), word))
        self.removed.clear()
        self.has_erased = True
        self._seen_words.clear()

    def totals(self, collection: Collection) -> dict[str, tuple[int, int]]:
        """Return, for each kind in a collection, the number of documents and of their terms."""
        select = "SELECT kind, count, length FROM totals WHERE shelf = ? AND count"
        rows = self.database.execute(select, (collection.name,))
        return {kind: (count, length) for kind, count, length in rows}

    def state(self, topic: str) -> dict[str, Any]:
        """Return the values that the caller stored under `topic`, by which it tells what has changed since."""
        select = "SELECT json_group_object(key, json(value)) FROM state WHERE topic = ?"
        return dict(json.loads(self.database.execute(select, (topic,)).fetchone()[0]))

    def set_state(self, topic: str, key: str, value: object) -> None:
        """Store a value as JSON, for `state` to return. None removes the key."""
        if value is None:
            self.database.execute("DELETE FROM state WHERE topic = ? AND key = ?", (topic, key))
        else:
            self.database.execute("REPLACE INTO state VALUES (?, ?, ?)", (topic, key, json.dumps(value)))

    @property
    def size(self) -> int:
        """The number of documents."""
        return int(self.database.execute("SELECT total(count) FROM totals").fetchone()[0])

    def document_frequency(self, phrase: Phrase) -> int:
        """Return the number of documents that hold a phrase."""
        count = 0
        for collection in self.collections:
            select = f"SELECT count(*) FROM {collection.table}(?)"
            count += self.database.execute(select, (_quoted(phrase),)).fetchone()[0]
        return count

    def words(self, shortest: int, longest: int) -> list[str]:
        """Return the known words within these lengths, folded but not stemmed."""
        select = "SELECT group_concat(word, ' ') FROM words WHERE length BETWEEN ? AND ?"
        joined = self.database.execute(select, (shortest, longest)).fetchone()[0]
        return (joined or "").split()

    def completions(self, start: str) -> list[str]:
        """Return the shortest of the known words that begin with `start`."""
        lengths = ",".join(map(str, range(len(start) + 1, _MAX_WORD_LENGTH + 1)))
        select = f"SELECT word FROM words WHERE length IN ({lengths}) AND word BETWEEN ? AND ? ORDER BY length LIMIT ?"
        return [word for (word,) in self.database.execute(select, (start, f"{start}\U0010ffff", _MAX_COMPLETIONS))]

    def _add(self, collection: Collection, origin: str, document: Document, record: str, digest: bytes) -> None:
        execute = self.database.execute
        fields, written_words = analyse(document)
        keys = b"".join(text_key(passage.text) for passage in passages(document.title, document.text))
        created = document.created or document.moment
        times = (document.moment, created, document.expires)
        row = (collection.name, origin, digest, document.kind, *times, document.weight, fields.length, keys)
        id = execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        labels = [(label, created, id) for label in document.labels]
        self.database.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?, ?)", labels)
        execute("INSERT INTO records VALUES (?, ?)", (id, record))
        execute(f"INSERT INTO {collection.table} (rowid, title, body, hints) VALUES (?, ?, ?, ?)", (id, *fields))
        self._add_to_totals(collection, document.kind, 1, fields.length)
        self._add_words(written_words)
        self.added += 1

    def _add_words(self, written_words: set[str]) -> None:
        """Record the words that a misspelt one may be corrected to.

        One that no document holds any more is passed over when it is suggested.
        """
        rows = [(len(word), word) for word in _folded(written_words - self._seen_words)]
        self.database.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", rows)
        self._seen_words |= written_words

    def _remove(self, collection: Collection, id: int) -> None:
        select = "SELECT kind, length, created FROM documents WHERE id = ?"
        [(kind, length, created)] = self.database.execute(select, (id,))
        document = self.document(id)
        self.removed.append(document)
        labels = [(label, created, id) for label in document.labels]
        self.database.executemany("DELETE FROM labels WHERE label = ? AND created = ? AND id = ?", labels)
        self._add_to_totals(collection, kind, -1, -length)
        for table in ("documents", "records", collection.table):
            self.database.execute(f"DELETE FROM {table} WHERE rowid = ?", (id,))

    def _add_to_totals(self, collection: Collection, kind: str, count: int, length: int) -> None:
        self.database.execute(
            "INSERT INTO totals VALUES (?, ?, ?, ?) ON CONFLICT (shelf, kind)"
            " DO UPDATE SET count = count + excluded.count, length = length + excluded.length",
            (collection.name, kind, count, length),
        )


def _folded(written_words: set[str]) -> list[str]:
    """Return the folded forms of those words that are worth suggesting."""
    folded: set[str] = set()
    for word in written_words:
        folded.update(analysis.folded_pieces(word))
    return [word for word in folded if 2 < len(word) <= _MAX_WORD_LENGTH and word.isalpha()]


def match_expression(query: SearchQuery, wanted: Iterable[Phrase]) -> str | None:
    """Return the FTS5 expression for any of `wanted`, with the query's phrases and without its exclusions.

    Return None if that asks for nothing. The table must hold analysed terms, and use the `ascii` tokenizer.
    """
    required = [_quoted(phrase) for phrase in query.phrases]
    if alternatives := any_of(wanted):
        required.insert(0, alternatives)
    if not required:
        return None
    expression = " AND ".join(f"({part})" for part in required)
    if query.excluded:
        return f"({expression}) NOT ({any_of(query.excluded)})"
    return expression


def any_of(phrases: Iterable[Phrase]) -> str:
    """Return the FTS5 expression that matches any of the phrases."""
    return " OR ".join(map(_quoted, phrases))


def _quoted(phrase: Phrase) -> str:
    return '"' + phrase.replace('"', '""') + '"'
