"""Two homes exchange edits through a bare repository."""

import json
import os
import random
import tomllib

import pytest

from engineer_brain.notes.note import parse_note
from engineer_brain.notes.remote import exchange, transport
from engineer_brain.notes.remote.mirror import Mirror
from tests.sandbox import NOW, Repo, Sandbox, files_under

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
ORDERS = (
    "---\nkind: project\nsource: wiki\nupdated: 2026-06-01\n---\n# Orders\n\nRuns on Postgres 14.\n\nOwned by us.\n"
)


class Machine:
    def __init__(self, root, remote):
        root.mkdir()
        self.box = Sandbox(root, in_process=True)
        self.folder = self.box.work / ".engineer-brain"
        self.run("notes", "remote", remote.path)

    def run(self, *args, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(self.box.home))
            return self.box.run(*args, **options)

    def notes(self, *args):
        return json.loads(self.run("notes", *args, "--json").stdout)

    def read(self, path):
        return (self.folder / path).read_text(encoding="utf-8")

    def write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))


@pytest.fixture
def remote(box):
    Repo(box.root).git("init", "--bare", "--template=", "remote.git")
    return Repo(box.root / "remote.git")


@pytest.fixture
def laptop(box, remote):
    return Machine(box.root / "laptop", remote)


@pytest.fixture
def desktop(box, remote):
    return Machine(box.root / "desktop", remote)


def paths(files):
    return [file["path"] for file in files]


def test_two_homes_exchange_edits_without_losing_a_line(laptop, desktop, remote):
    # Each has a profile and notes before they first meet.
    for machine, repo in ((laptop, "orders-api"), (desktop, "billing-api")):
        machine.box.repo(repo).commit("Add refunds")
        machine.run("update", "--as-of", NOW)
        machine.run("capture", f"done: Reviewed {machine.box.root.name} designs", "--as-of", NOW)
    desktop.run("install", "claude", "--as-of", NOW)
    laptop.replace("BRAIN.md", "[Your title and team]", "Staff engineer")
    desktop.replace("BRAIN.md", "[Years in the trade]", "Nine years")
    laptop.write("notes/orders.md", "An erased sentence.\n")
    laptop.run("update", "--as-of", NOW)
    laptop.write("notes/orders.md", ORDERS)
    for name in ("old", "moved", "gone"):
        laptop.write(f"notes/{name}.md", f"The {name} note.\n")
    laptop.write("notes/plan.png", b"\x89PNG\0one")
    laptop.write("notes/deploy.md", f"The token is {TOKEN}\n")
    laptop.write("library/rules/small.md", "Keep commits small.\n")
    laptop.write("highlights.toml", '["api#12"]\ntitle = "Refunds"\n')

    assert "notes/orders.md" in paths(laptop.notes("push", "--dry-run")["sent"])
    assert remote.git("for-each-ref") == ""
    assert "notes/deploy.md, line 1, holds what looks like a GitHub token" in laptop.run("notes", "push").stderr
    before = files_under(desktop.box.work)
    assert "notes/orders.md" in paths(desktop.notes("pull", "--dry-run")["received"])
    assert files_under(desktop.box.work) == before
    assert desktop.notes("push")["conflicts"] == []
    laptop.run("notes", "pull")

    for machine, own, other in ((laptop, "orders-api", "billing-api"), (desktop, "billing-api", "orders-api")):
        brain = machine.read("BRAIN.md")
        for text in ("Staff engineer", "Nine years", own, f"{machine.box.root.name}/work"):
            assert text in brain
        assert other not in brain
        assert "Reviewed laptop" in machine.read("notes/inbox.md")
        assert "Reviewed desktop" in machine.read("notes/inbox.md")
    delivered = b"".join(
        path.read_bytes() for path in desktop.box.work.rglob("*.md") if ".engineer-brain" not in path.parts
    )
    assert b"Keep commits small." in delivered
    assert b"Staff engineer" in delivered
    everything = remote.git("log", "--patch", "main")
    for private in (TOKEN, "erased", "orders-api", "laptop/work", "Sam Sample <", "config.toml", "state.json"):
        assert private not in everything

    # Both edit the same files. The desktop's editor saves with a BOM and CRLF.
    laptop.write(
        "notes/orders.md", ORDERS.replace("14", "15").replace("wiki", "chat").replace("06-01", "06-09") + "A.\n"
    )
    edited = ORDERS.replace("14", "16").replace("wiki", "mail").replace("06-01", "06-05") + "B.\n"
    saved = b"\xef\xbb\xbf" + edited.replace("\n", "\r\n").encode()
    desktop.write("notes/orders.md", saved)
    desktop.write("library/rules/small.md", "Keep commits small.\r\n".encode("utf-16"))
    (laptop.folder / "notes/old.md").unlink()
    (laptop.folder / "notes/gone.md").unlink()
    (laptop.folder / "notes/moved.md").rename(laptop.folder / "notes/renamed.md")
    desktop.write("notes/old.md", "Still needed.\n")
    desktop.write("notes/moved.md", "The moved note.\nWith more.\n")
    laptop.write("notes/plan.png", b"\x89PNG\0two")
    desktop.write("notes/plan.png", b"\x89PNG\0three")
    laptop.write("highlights.toml", '["api#12"]\ntitle = "Partial refunds"\n\n["api#13"]\npin = true\n')
    desktop.write("highlights.toml", '["api#12"]\ntitle = "Card refunds"\n\n["api#14"]\npin = true\n')
    laptop.run("notes", "inbox", "--all", "--as-of", NOW)
    desktop.run("capture", "done: Paired with Robin", "--as-of", NOW)
    laptop.run("notes", "push")
    result = desktop.notes("push")
    assert "Received" in laptop.run("notes", "pull").stdout

    conflicts = {conflict["path"]: conflict for conflict in result["conflicts"]}
    assert list(conflicts) == ["highlights.toml", "notes/moved.md", "notes/old.md", "notes/orders.md", "notes/plan.png"]
    assert "library/rules/small.md" not in paths(result["sent"])
    orders = laptop.read("notes/orders.md")
    for text in ("Postgres 15", "Postgres 16", "source: chat", "source: mail", "A.\nB.\n", "updated: 2026-06-09"):
        assert text in orders
    assert parse_note("orders.md", orders).problems == ()
    assert ["conflict" in orders.split("\n")[line - 1] for line in conflicts["notes/orders.md"]["lines"]] == [True] * 2
    assert (desktop.folder / "notes/orders.md").read_bytes() == b"\xef\xbb\xbf" + orders.replace("\n", "\r\n").encode()
    highlights = laptop.read("highlights.toml")
    assert tomllib.loads(highlights) == {
        "api#12": {"title": "Card refunds"},
        "api#13": {"pin": True},
        "api#14": {"pin": True},
    }
    assert "Partial refunds" in highlights
    assert laptop.read("notes/old.md") == "Still needed.\n"
    assert "With more." in laptop.read("notes/moved.md")
    assert not (desktop.folder / "notes/gone.md").exists()
    assert {file.read_bytes()[5:] for file in laptop.folder.glob("notes/plan*.png")} == {b"two", b"three"}
    assert "Reviewed" not in desktop.read("notes/inbox.md")
    standup = desktop.run("sync", "--as-of", NOW).stdout
    assert "Reviewed laptop" in standup
    assert "Paired with Robin" in standup

    undo = {file["path"]: file["undo"] for file in result["received"]}
    desktop.run("restore", undo["notes/gone.md"])
    desktop.run("restore", undo["notes/orders.md"])
    assert desktop.read("notes/gone.md") == "The gone note.\n"
    assert (desktop.folder / "notes/orders.md").read_bytes() == saved


def test_log_entries_and_preferences_travel_and_a_lost_profile_does_not(laptop, desktop, remote):
    log_end = "\n<!-- engineer-brain:end log -->"
    for machine in (laptop, desktop):
        name = machine.box.root.name
        machine.box.repo("api").commit("Add refunds")
        machine.run("install", "claude", "--as-of", NOW)
        machine.replace("BRAIN.md", log_end, f"- 2026-06-18: Read about {name}s\n{log_end}")
    laptop.run("remember", "Answer in British English", "--kind", "preference")
    for machine in (laptop, desktop, laptop):
        assert machine.notes("push")["conflicts"] == []
    assert "Answer in British English" in (desktop.box.work / "CLAUDE.md").read_text()
    for machine in (laptop, desktop):
        for text in ("Log begun", "Read about laptops", "Read about desktops"):
            assert machine.read("BRAIN.md").count(text) == 1
    assert "Log begun" not in remote.git("log", "--patch", "main")

    laptop.replace("BRAIN.md", "about desktops", "about servers")
    laptop.run("notes", "push")
    laptop.write("BRAIN.md", "\n")
    assert laptop.notes("push")["sent"] == []
    assert "Read about servers" in laptop.read("BRAIN.md")
    (laptop.folder / "BRAIN.md").unlink()
    laptop.run("update", "--as-of", NOW)
    assert laptop.notes("push")["sent"] == []
    assert "Read about servers" in laptop.read("BRAIN.md")

    moved = desktop.box.work.rename(desktop.box.root / "code")
    desktop.run("notes", "pull", cwd=moved)
    assert "about desktops" not in (moved / ".engineer-brain/BRAIN.md").read_text()


def test_a_killed_pull_is_not_merged_twice(laptop, desktop, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    laptop.write("notes/a.md", "One\nTwo\nThree\n")
    laptop.run("notes", "push")
    desktop.run("notes", "pull")
    laptop.write("notes/a.md", "One\nTwo, on the laptop\nThree\n")
    desktop.write("notes/a.md", "One\nTwo, on the desktop\nThree\n")
    laptop.run("notes", "push")
    with monkeypatch.context() as patch:
        patch.setattr(exchange, "_bases_after_pull", interrupt)
        desktop.run("notes", "pull", code=130)
    laptop.write("notes/a.md", "One\nTwo, on the laptop\nThree, later\n")
    laptop.run("notes", "push")
    merged = desktop.read("notes/a.md")
    desktop.run("notes", "pull")
    assert desktop.read("notes/a.md") == merged.replace("Three", "Three, later")


def test_random_edits_and_killed_runs_lose_no_line(laptop, desktop, monkeypatch):
    chance = random.Random(7)
    names = ["notes/a.md", "notes/b.md", "notes/inbox.md"]
    alive = set()

    def interrupt(*_):
        raise KeyboardInterrupt

    def texts(machine):
        return {name: machine.read(name) for name in names if (machine.folder / name).exists()}

    for turn in range(16):
        machine = chance.choice([laptop, desktop])
        for step in range(5):
            name = chance.choice(names)
            lines = texts(machine).get(name, "").splitlines(keepends=True)
            start = chance.randint(0, len(lines))
            end = start + chance.choice([0, 0, 1])
            alive -= set(lines[start:end])
            lines[start:end] = added = [f"Line {turn}.{step}.{n}\n" for n in range(chance.randint(0, 2))]
            alive |= set(added)
            machine.write(name, "".join(lines).replace("\n", chance.choice(["\n", "\r\n"])))
        with monkeypatch.context() as patch:
            is_killed = turn % 4 == 3
            if is_killed:
                patch.setattr(exchange, "_bases_after_pull", interrupt)
            machine.run("notes", chance.choice(["push", "push", "pull"]), code=130 if is_killed else 0)
    for machine in (laptop, desktop, laptop):
        machine.run("notes", "push")

    assert texts(laptop) == texts(desktop)
    assert len(alive) > 30
    assert alive <= set("".join(texts(laptop).values()).splitlines(keepends=True))


def test_a_push_that_is_overtaken_killed_or_rejected_loses_nothing(laptop, desktop, remote, monkeypatch):
    laptop.write("notes/a.md", "From the laptop.\n")
    desktop.write("notes/b.md", "From the desktop.\n")
    push = Mirror.push

    def push_second(*args):
        monkeypatch.setattr(Mirror, "push", push)
        desktop.run("notes", "push")
        push(*args)

    def push_and_be_killed(*args):
        monkeypatch.setattr(Mirror, "push", push)
        push(*args)
        raise KeyboardInterrupt

    monkeypatch.setattr(Mirror, "push", push_second)
    result = laptop.notes("push")
    assert (paths(result["received"]), paths(result["sent"])) == (["notes/b.md"], ["notes/a.md"])

    monkeypatch.setattr(Mirror, "push", push_and_be_killed)
    laptop.write("notes/a.md", "Sent.\n")
    laptop.run("notes", "push", code=130)
    laptop.write("notes/a.md", "Sent, and edited since.\n")
    assert laptop.notes("pull")["conflicts"] == []

    hook = remote.write("hooks/pre-receive", "#!/bin/sh\necho Over quota >&2\nexit 1\n")
    hook.chmod(0o755)
    laptop.write("notes/a.md", "Never accepted.\n")
    assert "Over quota" in laptop.run("notes", "push", code=3).stderr
    hook.unlink()

    # A remote that was wound back deletes nothing here.
    remote.git("update-ref", "refs/heads/main", "main~2")
    laptop.write("notes/a.md", "Reworded.\n")
    assert laptop.notes("push")["received"] == []
    assert remote.git("show", "main:notes/a.md") == "Reworded."
    assert "Never accepted" not in remote.git("log", "--patch", "main")


def test_only_our_remotes_and_carried_paths_are_taken(laptop, box):
    project = box.repo("project")
    project.commit("Add code", "app.py")
    laptop.run("notes", "remote", project.path)
    assert "holds something other than notes" in laptop.run("notes", "push", code=3).stderr

    project.write("engineer-brain.json", '{"format": 2}')
    project.commit("Be newer")
    assert "A newer engineer-brain" in laptop.run("notes", "pull", code=3).stderr

    project.write("engineer-brain.json", '{"format": 1}')
    project.write("notes/large.md", "a" * 5_000_001)
    (project.path / "notes/link.md").symlink_to("../app.py")
    project.commit("Add more", "config.toml", "notes/.git-hooks/x", "notes/linked/x.md", "notes/fine.md")
    outside = box.root / "outside"
    outside.mkdir()
    (laptop.folder / "notes").mkdir()
    (laptop.folder / "notes/linked").symlink_to(outside)
    result = laptop.notes("pull")
    assert paths(result["received"]) == ["notes/fine.md"]
    warned = [warning["message"].split()[0] for warning in result["warnings"]]
    assert warned == ["notes/large.md", "notes/link.md", "notes/linked", "notes/linked/x.md"]
    assert list(outside.iterdir()) == []


def test_an_address_is_checked_and_its_password_never_shown(laptop, box, monkeypatch):
    for bad in ("http://example.com/a.git", "git://example.com/a", "ext::true", "https://me:s3cr/et@example.com", "no"):
        assert "s3cr" not in laptop.run("notes", "remote", bad, code=2).stderr
    assert laptop.notes("remote", "https://s3cret:x@example.com/a.git")["remote"] == "https://***@example.com/a.git"
    assert b"s3cret" not in b"".join(files_under(laptop.box.work).values())

    # The user's own ssh is used, with no way to prompt, and within a time limit.
    ssh = Repo(box.root).write("ssh", '#!/bin/sh\necho "$SSH_ASKPASS_REQUIRE $GIT_TERMINAL_PROMPT $*" >&2\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH", str(ssh))
    monkeypatch.setattr(os, "isatty", lambda _: False)
    laptop.run("notes", "remote", "ssh://me:s3cret@localhost/a.git")
    error = laptop.run("notes", "pull", code=3).stderr
    assert "never 0" in error
    assert "s3cret" not in error
    ssh.write_text("#!/bin/sh\nexec tail -f /dev/null\n")
    monkeypatch.setitem(transport._NETWORK_SECONDS, "ls-remote", 0)
    assert "did not finish" in laptop.run("notes", "pull", code=3).stderr

    laptop.run("notes", "remote", "--remove")
    assert "has no remote" in laptop.run("notes", "push", code=2).stderr
