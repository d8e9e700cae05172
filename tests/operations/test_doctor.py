"""Each fault is made for real, found, and then cleared by following the fix."""

import re
import shlex
import shutil
import subprocess

import pytest

from engineer_brain.operations import doctor as operation
from engineer_brain.operations.install import install
from engineer_brain.operations.run import begin
from engineer_brain.operations.update import update
from tests.sandbox import NOW, files_under


@pytest.fixture
def well(box):
    """A workspace that scores 100."""
    box.api = box.repo("api")
    box.api.commit("feat: add orders")
    update(begin(as_of=NOW))
    edit(box.brain, r"\[[A-Z][^\]\n]+\](?=\n)", "Filled in")
    install(begin(as_of=NOW), "claude")
    return box


def edit(path, pattern, new):
    text, count = re.subn(pattern, new, path.read_text(), flags=re.DOTALL)
    assert count
    path.write_text(text)


def examine(box, as_of=NOW, **options):
    before = files_under(box.root)
    health = operation.doctor(as_of=as_of, **options)
    assert files_under(box.root) == before
    return health


def faults(box, **options):
    return {part.name: part.status for part in examine(box, **options).parts if part.status != "ok"}


def finding(box, name, **options):
    return next(part for part in examine(box, **options).parts if part.name == name).findings[0]


def follow(box, name, **options):
    program, *words = shlex.split(finding(box, name, **options).command)
    if program == "engineer-brain":
        box.run(*words)
    else:
        subprocess.run([program, *words], check=True, capture_output=True)


def override(box, name, text):
    path = box.brain.parent / "templates" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_sound_workspace_scores_100(well):
    assert sum(points for points, _ in operation.PARTS.values()) == 100
    assert well.json("doctor", "--strict")["score"] == 100


def test_an_empty_folder_earns_nothing_for_what_was_not_checked(box):
    health = examine(box)
    unchecked = [part for part in health.parts if part.status == "not_checked"]
    assert [part.name for part in unchecked] == ["identity", "markers", "freshness"]
    assert all(part.points == 0 and part.summary for part in unchecked)
    assert health.score == sum(part.points for part in health.parts)
    assert "not checked" in box.run("doctor", "--strict", code=1).stdout
    assert not list(box.work.iterdir())


def test_first_steps_from_another_folder(box):
    box.repo("my work/api").commit("feat: add orders")
    there = {"workspace": box.work / "my work"}
    follow(box, "profile", **there)
    assert faults(box, **there) == {"profile": "advice", "assistants": "advice"}
    assert "unfilled" in finding(box, "profile", **there).message
    box.run("doctor", "--strict", "--as-of", NOW, "-w", "my work")
    follow(box, "assistants", **there)
    assert faults(box, **there) == {"profile": "advice"}


def test_without_an_identity_the_repositories_are_still_checked(well):
    (well.home / ".gitconfig").write_text("")
    assert faults(well) == {"identity": "problem"}
    command = finding(well, "identity").command.replace("ADDRESS", "sam@example.com")
    subprocess.run(shlex.split(command), check=True)
    assert faults(well) == {}
    assert faults(well, authors=["nobody@example.com"]) == {"identity": "problem"}


@pytest.mark.parametrize("setting", ["authors", "not_me"])
def test_an_alias(well, setting):
    well.api.commit("fix: round totals", by="Sam Sample <sam@home.example.com>")
    assert faults(well) == {"identity": "advice"}
    well.configure(f'{setting} = ["sam@home.example.com"]')
    assert faults(well) == {}


@pytest.mark.parametrize("text", ["exclude = [", "exclde = []"])
def test_broken_settings_stop_the_scan(well, text):
    well.configure(text)
    unchecked = dict.fromkeys(["identity", "repositories"], "not_checked")
    assert faults(well) == {"settings": "problem", **unchecked}


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        '{"format": 1, "delivery": {"spots": 3}}',
        '{"format": 1, "delivery": {"installs": [[1], ["claude"]], "spots": [], "files": [], "folders": []}}',
    ],
)
def test_damaged_state(well, text):
    well.brain.with_name("state.json").write_text(text)
    assert faults(well) == {"records": "problem", "assistants": "not_checked"}
    follow(well, "records")
    install(begin(as_of=NOW), "claude")
    assert faults(well) == {}


def test_state_from_a_newer_release_is_not_set_aside(well):
    well.brain.with_name("state.json").write_text('{"format": 99}')
    assert finding(well, "records").command is None


def test_damaged_history(well):
    shutil.rmtree(well.brain.with_name("history.git") / "objects")
    assert faults(well) == {"records": "problem"}
    follow(well, "records")
    assert faults(well) == {}


def test_broken_markers(well):
    edit(well.brain, "<!-- engineer-brain:end repos -->", "HERE")
    unchecked = dict.fromkeys(["profile", "freshness", "assistants"], "not_checked")
    assert faults(well) == {"markers": "problem", **unchecked}
    edit(well.brain, "HERE", re.search("<!--.*-->", finding(well, "markers").fix)[0])
    assert faults(well) == {}


def test_missing_sections(well):
    edit(well.brain, "## Active Repositories.*?(?=## Expertise Map)", "")
    assert faults(well).items() >= {"markers": "advice", "profile": "advice"}.items()
    follow(well, "profile")
    assert faults(well) == {}
    edit(well.brain, "## Career History", "HERE")
    edit(well.brain, "HERE", re.search("`(.*)`", finding(well, "profile").fix)[1])
    assert faults(well) == {}


def test_links_boxes_tickets_and_code_are_no_prompts(well):
    edit(well.brain, "## Career History\n", "\\g<0>\n- [x] [Shop](https://example.com) [PAY-12] `[a b]`\n")
    assert faults(well) == {}


def test_staleness(well):
    ages = {"2026-06-24": None, "2026-06-25": "advice", "2026-07-17": "advice", "2026-07-18": "problem"}
    assert {day: faults(well, as_of=day).get("freshness") for day in ages} == ages
    follow(well, "freshness", as_of="2026-07-18")
    assert faults(well, as_of="2026-07-18") == {}


def test_skipped_repositories(well):
    well.clone(well.api, "copy", "--depth=1")
    assert faults(well) == {"repositories": "problem"}
    follow(well, "repositories")
    assert faults(well) == {}
    (well.work / "copy/.git/HEAD").write_text("nonsense")
    assert faults(well) == {"repositories": "problem"}
    well.configure('exclude = ["copy"]')
    assert faults(well) == {}


def test_an_assistant_that_is_behind(well):
    edit(well.brain, r"Role:\*\* Filled in", "Role:** Staff engineer")
    assert faults(well) == {"assistants": "problem"}
    follow(well, "assistants")
    assert faults(well) == {}


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("standup.j2", "{% if %}", "problem"),
        ("scan.j2", "{{ scan | nope }}", "problem"),
        ("brain/repos.md.j2", "{{ profile.nope }}", "problem"),
        ("assistant/profile.md.j2", "{{ 1 / 0 }}", "problem"),
        ("scan.j2", "{{ scna }}", "advice"),
        ("standupp.j2", "Hello", "advice"),
    ],
)
def test_a_broken_override(well, name, text, status):
    override(well, name, text)
    assert faults(well)["templates"] == status
    follow(well, "templates")
    assert faults(well) == {}


def test_its_own_template_may_be_broken(well):
    override(well, "doctor.txt.j2", "{% if %}")
    assert "doctor.txt.j2, line 1" in well.run("doctor").stdout


@pytest.mark.parametrize("fault", ["old", "absent", "configuration"])
def test_git_that_cannot_be_used(box, monkeypatch, fault):
    box.repo("api")
    if fault == "configuration":
        (box.home / ".gitconfig").write_text("[user")
    else:
        monkeypatch.setenv("PATH", str(box.home))
    if fault == "old":
        (box.home / "git").write_text("#!/bin/sh\necho git version 2.20.1\n")
        (box.home / "git").chmod(0o755)
    expected = {"sources": "problem", "identity": "not_checked", "repositories": "not_checked"}
    assert faults(box).items() >= expected.items()


def test_features_that_are_off_are_listed_until_they_are_on_and_cost_no_points(well, monkeypatch):
    health = examine(well)
    names = ["hooks", "schedule", "read_files", "assistant_usage", "slack", "model", "mounts", "remote"]
    assert [feature.name for feature in health.features_off] == names
    assert health.score == 100
    assert "assistant_usage in config.toml" in well.run("doctor", "--as-of", NOW).stdout

    well.configure('assistant_usage = true\nread_files = ["changelogs"]\n')
    monkeypatch.setenv("ENGINEER_BRAIN_MODEL_URL", "http://127.0.0.1:9/v1")
    install(begin(as_of=NOW), "claude", hooks=True)
    (well.root / "vault").mkdir()
    well.run("mount", "add", well.root / "vault")
    assert [feature.name for feature in examine(well).features_off] == ["schedule", "slack", "remote"]
