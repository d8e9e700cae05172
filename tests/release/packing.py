"""A folder of stored files as one text file, which git keeps whatever it holds.

Line ends, modes, empty folders and nested `.gitignore` files would not survive as themselves. A bare repository is
kept as its `git fast-export` stream, and a SQLite file as SQL.
"""

import base64
import sqlite3
import subprocess
from contextlib import closing

MADE_IN = "/tmp/engineer-brain-sample"
"""Where every release's samples are made. Their text names it, so they open as a workspace that was moved."""
# These files say where to write, which must be inside the test's own folder.
_POINTERS = {
    "work/.engineer-brain/state.json": "home",
    "last-workspace": "work",
    "mounts.json": "mounted",
    "remotes/*.json": "notes.git",
    "schedules/*/job.json": "work",
    "teams/*/workspaces.json": "work",
}
_LEFT_OUT = (
    *("lock", "*.lock", "*-wal", "*-shm", ".engineer-brain/cache", ".cache", "*.sample"),
    *("others", "schedulers", ".gitconfig"),
)


def pack(root, folder=None):
    """All but the scanned repositories, locks, the caches and the other people's homes."""
    packed = {}
    for path in sorted((folder or root).iterdir()):
        name = path.relative_to(root).as_posix()
        if any(map(path.match, _LEFT_OUT)) or (path / ".git").exists():
            continue
        if path.match("*.git/objects"):
            packed[name] = {"git": _lines(_git(path.parent, "fast-export", "--all"))}
        elif path.is_dir():
            packed |= pack(root, path) or {name: {"folder": True}}
        elif (data := path.read_bytes()).startswith(b"SQLite format 3"):
            packed[name] = {"sql": list(_dump(path))}
        elif path.suffix == ".gz":
            packed[name] = {"base64": base64.encodebytes(data).decode().splitlines()}
        else:
            packed[name] = {"mode": "private" if path.stat().st_mode & 0o077 == 0 else "usual", "text": _lines(data)}
    return packed


def unpack(packed, root):
    for name, kept in sorted(packed.items(), key=lambda item: "git" in item[1]):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if "text" in kept:
            text = "".join(kept["text"])
            for pattern, place in _POINTERS.items():
                if path.match(pattern):
                    text = text.replace(f"{MADE_IN}/{place}", str(root / place))
            path.write_bytes(text.encode())
            path.chmod(0o600 if kept["mode"] == "private" else 0o644)
        elif "base64" in kept:
            path.write_bytes(base64.b64decode("".join(kept["base64"])))
        elif "sql" in kept:
            with closing(sqlite3.connect(path)) as database:
                database.executescript("\n".join(["BEGIN;", *kept["sql"], "COMMIT;"]))
        else:
            path.mkdir(exist_ok=True)
        if "git" in kept:
            _git(path.parent, "fast-import", "--quiet", stdin="".join(kept["git"]).encode())


def _lines(data):
    return data.decode().splitlines(keepends=True)


def _git(repository, *words, stdin=None):
    return subprocess.check_output(["git", "--git-dir", repository, *words], input=stdin, stderr=subprocess.PIPE)


def _dump(path):
    """Python's own `iterdump` cannot restore a full-text table, whose rows are in tables that it makes itself."""
    with closing(sqlite3.connect(path)) as database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL")]
        its_own = ("sqlite_", *(f"{name}_" for name in virtual))
        tables = [(name, sql) for kind, name, sql in schema if kind == "table"]
        yield from (f"{sql};" for name, sql in tables if not name.startswith(its_own))
        for name in (name for name, _ in tables if name not in virtual):
            if name == "sqlite_stat1":
                yield "ANALYZE sqlite_master;"
            if name.startswith(its_own):
                yield f'DELETE FROM "{name}";'
            columns = ", ".join(f'quote("{row[1]}")' for row in database.execute(f'PRAGMA table_info("{name}")'))
            for row in database.execute(f'SELECT {columns} FROM "{name}"'):
                yield f'INSERT INTO "{name}" VALUES ({", ".join(row)});'
        yield from (f"{sql};" for kind, _, sql in schema if kind != "table")
