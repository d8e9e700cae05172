"""What an export holds, by its bytes, and that it works from a file."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import visit
from engineer_brain.core.errors import BrainError
from engineer_brain.dashboard.export import export
from engineer_brain.operations.notes.capture import capture
from engineer_brain.operations.run import begin
from tests.sandbox import NOW, YESTERDAY
from tests.sources.services.fake_github import FakeGitHub
from tests.sources.services.fake_jira import FakeJira


@pytest.fixture
def hashes(box, monkeypatch):
    """Every word that is the user's holds "zq", and those of notes and the inbox "zqnote"."""
    box.in_process = True
    me = "Zqfirst Zqlast <zqme@zqcorp.example>"
    (box.home / ".gitconfig").write_text(
        "[user]\nname = Zqfirst Zqlast\nemail = zqme@zqcorp.example\n[init]\ndefaultBranch = main\n"
    )
    repo, old = box.repo("zqrepo"), box.repo("zqold")
    repo.git("remote", "add", "origin", "https://github.example.com/zqorg/zqrepo.git")
    made = [old.commit(f"zqtype: zqcold {day}", "zqdir/zqold.go", at=f"2026-03-0{day}T11:00", by=me) for day in (2, 3)]
    made += [repo.commit(f"fix(zqscope): zqfix {n} ZQT-{n} (#{n})", "zqarea/zqfile.py", by=me) for n in range(1, 6)]
    made += [repo.commit("zqtheirs", "zqarea/zqfile.py", by="Zqmate <zqmate@zqcorp.example>")]
    repo.git("commit", "--allow-empty", "--message", "Release 1.0.0", "--author", me)
    repo.git("tag", "--annotate", "v1.0.0-zqtag", "--message", "zqrelease")
    repo.branch("zqbranch")
    made += [repo.commit("feat: zqunmerged", by=me), old.commit("feat: zqdropped", by=me, at="2026-06-16T09:00")]
    repo.write("zqdirty.py", "")
    box.repo("zqbroken").git("config", "core.repositoryformatversion", "99")
    notes = box.brain.with_name("notes")
    notes.mkdir(parents=True)
    for kind in ("win", "learning"):
        (notes / f"{kind}.md").write_text(f"---\nkind: {kind}\ncreated: 2026-06-10\n---\nA zqnote {kind}.\n")
    (notes / "zqnote-broken.md").write_text("---\n[\n---\n")
    box.brain.write_text("# Zqfirst\n\n## Growth Areas & Feedback Loop\n\n- [ ] Learn zqgoal\n")
    run = begin(box.work, as_of=NOW)
    for kind in ("done", "plan", "blocker", "win", "learning"):
        capture(run, f"A captured zqnote {kind}", kind)
    capture(run, "zqdropped", drop=True)
    with FakeGitHub() as host, FakeJira() as jira:
        for name, value in jira.env.items():
            monkeypatch.setenv(name, value)
        host.pull("zqorg/zqelsewhere", 3, "Add zqpull", created="2026-06-16T09:00", merged=YESTERDAY)
        host.pull("zqorg/zqrepo", 41, "zqreviewed", author="zqlogin", reviews=[("sam", "approved", YESTERDAY)])
        jira.add("ZQT-1", "zqticket", "Done")
        yield made


def test_an_export_has_no_notes_and_an_anonymous_one_no_words_of_the_users(box, hashes, open_page):
    named, anonymous = box.root / "named.html", box.root / "anonymous.html"
    box.run("dashboard", "--export", named, "--as-of", NOW)
    box.run("dashboard", "--export", anonymous, "--anonymize", "--quarter", "Q2", "--as-of", NOW)

    data = named.read_bytes().lower()
    shown = b"zqlast zqrepo zqarea zqfix zqbranch zqdirty zqgoal zqpull zqreviewed zqticket zqbroken".split()
    assert [word for word in (*shown, hashes[2][:9].encode()) if word not in data] == []
    assert [word for word in (b"zqnote", b"token", bytes(box.root).lower()) if word in data] == []

    data = re.sub(rb"'sha256-[^']*'|&#39;sha256-[^&]*", b"", anonymous.read_bytes()).lower()
    assert re.findall(rb".{0,40}(?:zq|://|example|mailto|\b[0-9a-f]{7}\b|\b[0-9a-f]{9,}).{0,40}", data) == []
    assert bytes(box.root).lower() not in data

    page = open_page(named.as_uri(), offline=True)
    assert "zqdropped" not in page.locator(".standup").inner_text().lower()
    assert page.get_by_role("link", name="Notes").count() == 0
    visit(page, "review")
    expect(page.locator(".highlights")).to_contain_text("Add zqpull")
    assert page.locator("form").count() == 0
    page.get_by_label("Quarter").select_option(label="2026-Q1")
    expect(page.locator("h1")).to_contain_text("2026-Q1 review")

    page = open_page(anonymous.as_uri(), offline=True)
    expect(page.locator("main")).to_contain_text("Not checked, or only in part: 1 of the sources")
    page.get_by_role("link", name="Expertise").click()
    page.locator("button.claim", has_text="Python").click()
    expect(page.get_by_role("dialog")).to_contain_text("7 commits and 5 pull requests")
    visit(page, "review")
    expect(page.locator(".sheet")).to_contain_text("Changes landed")
    visit(page, "overview")
    expect(page.locator(".repos")).to_contain_text("Repository 2")
    expect(page.locator(".repos tr", has_text="Main author").locator(".number").first).to_have_text("7")
    page.locator(".repos tr", has_text="Main author").get_by_role("button").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("6 commits")
    expect(page.get_by_role("dialog")).to_contain_text("Not counted: 1 release.")


def test_the_demo_takes_nothing_from_connected_services_and_opens_every_claim(box, open_page):
    file = box.root / "demo.html"
    with FakeGitHub() as host:
        host.pull("zqorg/zqrepo", 3, "Add zqpull", created="2026-06-16T09:00", merged=YESTERDAY)
        box.run("dashboard", "--demo", "--export", file, "--as-of", NOW)
        assert host.requests == []
    assert b"zqpull" not in file.read_bytes()
    page = open_page(file.as_uri(), offline=True)
    expect(page.locator(".banner")).to_contain_text("Sample data")
    embedded = set(page.locator("[data-part]").evaluate_all("parts => parts.map(part => part.dataset.part)"))
    for route in ("overview", "expertise", "expertise?kind=area", "expertise?kind=repo"):
        visit(page, route)
        claims = page.locator("main [data-evidence]").evaluate_all("all => all.map(each => each.dataset.evidence)")
        assert claims
        assert set(claims) <= embedded
    page.locator("button.claim", has_text="infra").click()
    expect(page.get_by_role("dialog")).to_contain_text("add a queue for invoice rendering")


def test_only_an_earlier_export_is_replaced(box):
    box.repo("api").commit("feat: add receipts")
    run, page = begin(box.work, as_of=NOW), box.root / "page.html"
    export(run, page, ["this"], anonymous=False, sample=False)
    assert b"receipts" in page.read_bytes()
    export(run, page, ["this"], anonymous=True, sample=False)
    assert b"receipts" not in page.read_bytes()

    (box.root / "folder.html").mkdir()
    for name in ("mine.html", "mine.txt"):
        (box.root / name).write_text("<h1>Mine</h1>")
    for name, cause in {"mine.html": "not an export", "mine.txt": "ends in .html", "folder.html": "regular"}.items():
        with pytest.raises(BrainError, match=cause):
            export(run, box.root / name, [], anonymous=False, sample=False)
    assert (box.root / "mine.html").read_text() == (box.root / "mine.txt").read_text() == "<h1>Mine</h1>"


def test_an_anonymous_export_numbers_a_skill_that_is_named_as_its_repository(box):
    repo = box.repo("terraform")
    for name in ("network", "storage"):
        repo.commit(f"Add the {name}", f"{name}.tf", f"{name}.py")
    file = box.root / "anonymous.html"
    box.run("dashboard", "--export", file, "--anonymize", "--as-of", NOW)

    assert "Python" in file.read_text()
    assert "terraform" not in file.read_text().lower()
