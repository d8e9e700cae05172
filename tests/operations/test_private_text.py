"""One walk over all that is made for sharing, for secrets and for personal and hidden repositories."""

import hashlib
import re
import shutil
import sqlite3
from contextlib import closing

import zstandard

from engineer_brain.core.text.masking import MASK
from tests.sandbox import NOW

TOKEN = "ghp" + "_" + hashlib.sha256(b"private").hexdigest()[:30] + "AbCdEf"
REPORTS = [
    *(["sync", "--format", format] for format in ("markdown", "slack", "json")),
    *(["quarterly", "this", "--format", format] for format in ("markdown", "csv", "json")),
    ["weekly"],
    ["annual"],
    ["handover"],
    ["catchup"],
]


def export(box):
    box.run("dashboard", "--export", "page.html", "--quarter", "this", "--as-of", NOW)
    return (box.work / "page.html").read_text()


def test_private_text_stays_out_of_all_that_is_shared(box):
    api = box.repo("api")
    leaked = api.commit(f"feat: call the API with {TOKEN}\n\nSet token={TOKEN} to try.", "calls.py")
    api.git("tag", f"v1.0.0-{TOKEN}")
    api.branch(f"try-{TOKEN}")
    api.commit("feat: retry refunds", "retry.py")
    box.repo("web").commit("fix: round the total", "cart.js")
    box.configure('personal_repos = ["side-project"]\nhide = ["old-*"]\n')
    first = box.run("install", "claude", "--as-of", NOW).stderr
    assert f"commit {leaked[:10]} in api holds what looks like a secret" in first
    assert f"branch try-{MASK}" in first
    page_without = export(box)

    for name, subject, path in (("side-project", "a memoir", "memoir"), ("old-shop", "a merger", "merger")):
        repo = box.repo(name)
        for number in range(3):
            repo.commit(f"feat: draft {subject}, part {number}", f"{path}/part{number}.rs")
        repo.branch(f"more-{path}")
        repo.commit(f"feat: finish {subject}", f"{path}/end.rs")
        repo.write(f"{path}/unsaved.rs", "")
    assert export(box) == page_without, "they change no name and no count"
    goal = "## Growth Areas\n\n- [ ] Finish Side-Project\n"
    stale = f"## Implementation Style\n\n- An earlier release copied {TOKEN}\n"
    box.brain.write_text(f"{box.brain.read_text()}\n{goal}\n{stale}")

    later = box.run("update", "--as-of", NOW).stderr
    assert "secret" not in later
    reports = [box.run(*words, "--as-of", NOW).stdout for words in REPORTS]
    profiles = [export(box), *(box.run("context", "--format", format).stdout for format in ("markdown", "json"))]
    assert "side-project" not in profiles[0].lower()
    profiles.append((box.work / "CLAUDE.md").read_text())
    assert all("Rust" in text for text in profiles[1:]), "they still prove skills"
    for text in reports:
        assert not re.search("side-project|memoir", text)
    for text in profiles:
        assert not re.search("side-project|memoir|old-shop|merger", text)

    found = box.run("recall", "call the API", "--json").stdout
    assert MASK in found
    assert MASK in reports[1]
    assert TOKEN not in "".join([first, found, *reports, *profiles, box.run("scan", "--json", "--as-of", NOW).stdout])
    assert box.brain.read_text().count(TOKEN) == 1, "only outside our markers"
    stored = [path.read_bytes() for path in box.brain.parent.glob("cache/**/*") if path.is_file()]
    with closing(sqlite3.connect(box.brain.parent / "cache/git.sqlite")) as index:
        rows = index.execute("SELECT data FROM facts UNION ALL SELECT data FROM scans").fetchall()
    stored += [zstandard.decompress(data) for (data,) in rows]
    assert TOKEN.encode() not in b"".join(stored)

    # Nor are they named when their clones are gone or unreadable.
    shutil.rmtree(box.work / "old-shop")
    (box.work / "side-project/.git/refs/heads/main").write_text("12" * 20 + "\n")
    box.run("update", "--as-of", NOW)
    for text in (export(box), box.run("context").stdout, (box.work / "CLAUDE.md").read_text()):
        assert not re.findall(".{0,60}(?:side-project|memoir|old-shop|merger).{0,60}", text)
    for words in (["sync", "--format", "slack"], ["weekly"], ["quarterly", "this"]):
        assert not re.findall(".*(?:side-project|memoir).*", box.run(*words, "--as-of", NOW).stdout)
