"""A server that has nothing but the notes remote."""

import subprocess

from tests.hosted.conftest import client_of, new_token, signed_in
from tests.team.support import wait_for


def test_it_pulls_and_pushes_and_an_outage_loses_no_capture(box, configure, start, tmp_path):
    remote, away, laptop = (tmp_path / name for name in ("remote.git", "away.git", "laptop"))
    laptop.mkdir()
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    for workspace in (box.work, laptop):
        box.run("notes", "remote", remote, "--workspace", workspace)
    box.run("capture", "blocked: no sandbox", "--workspace", laptop)
    box.run("notes", "push", "--workspace", laptop)

    configure()
    app = start()
    owner, phone = signed_in(app), client_of(app, new_token(box, "phone"))
    wait_for(lambda: (box.work / ".engineer-brain/notes/inbox.md").exists())
    assert "no sandbox" in owner.get("/part/notes").text

    remote.rename(away)
    assert phone.post("/capture", json={"text": "win: from the train"}).status_code == 200
    wait_for(lambda: "Not in step" in owner.get("/remote").text)

    away.rename(remote)
    box.run("capture", "win: from the desk", "--workspace", laptop)
    box.run("notes", "push", "--workspace", laptop)
    assert owner.post("/do/capture", json={"text": "win: from the page"}).status_code == 200
    wait_for(lambda: not owner.get("/remote").text.strip())
    box.run("notes", "pull", "--workspace", laptop)
    texts = {line["text"] for line in box.json("notes", "inbox", "--workspace", laptop)["lines"]}
    assert texts == {"no sandbox", "from the train", "from the desk", "from the page"}


def test_the_page_names_a_conflict_until_it_is_resolved(box, configure, start, tmp_path):
    remote, laptop = tmp_path / "remote.git", tmp_path / "laptop"
    laptop.mkdir()
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    for workspace, days in ((laptop, "two"), (box.work, "five")):
        box.run("notes", "remote", remote, "--workspace", workspace)
        note = workspace / ".engineer-brain/notes/Q&A.md"
        note.parent.mkdir(exist_ok=True)
        note.write_bytes(f"Refunds take {days} days.\r\n".encode("utf-16"))
    box.run("notes", "push", "--workspace", laptop)
    note.with_name("link.md").symlink_to(note)

    configure()
    owner = signed_in(start())
    wait_for(lambda: 'href="#/notes?note=Q%26A.md"' in owner.get("/remote").text)
    assert "two days" in owner.get("/part/notes?note=Q%26A.md").text
    note.write_text("Refunds take two days.\n")
    note.with_name("link.md").unlink()
    owner.post("/do/refresh", json={})
    wait_for(lambda: not owner.get("/remote").text.strip())
