"""Ranked changes built in memory."""

from hashlib import sha1

from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.weights import ranked
from engineer_brain.insight.commits.types import classify

START = 1_780_000_000


def change(subject, *paths, body="", day=0, lines=10, new=False, repo="api", kind="work", **more):
    paths = paths or (f"app/{sha1(subject.encode()).hexdigest()[:6]}.py",)
    moment = START + day * 86_400
    hash = sha1(f"{subject}{day}".encode()).hexdigest()
    commit = Commit(repo, hash, (), "", "Sam", "sam@example.com", moment, 0, moment, subject, body, "author")
    commit.paths, commit.lines, commit.statuses = paths, ((lines, 0),) * len(paths), "MA"[new] * len(paths)
    found = classify(subject, paths, [commit])
    facts = {"declared": found.source == "prefix", "scope": found.scope, "breaking": found.breaking}
    facts |= {"minor": found.minor, "lead": commit, "started": moment, "landed_at": moment}
    return ranked(Change(repo, kind, found.text, (commit,), found.type, **facts | more))
