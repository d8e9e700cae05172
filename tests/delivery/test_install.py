import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.operations.install import install, uninstall
from engineer_brain.operations.run import begin
from engineer_brain.operations.update import update
from tests.delivery.support import tree
from tests.sandbox import NOW, files_under


def test_install_and_uninstall_from_the_command_line(box):
    box.repo("ledger").commit("feat: refunds")
    before = tree(box.work)
    printed = box.run("install", "all", box.work, "--as-of", NOW).stdout
    assert "Claude Code gets your profile from CLAUDE.md." in printed
    for assistant in box.json("install", "all")["assistants"]:
        text = (box.work / assistant["profile"]).read_text()
        assert all(part in text for part in ("Sam Sample", "ledger", str(box.brain)))

    assert "Still installed: aider," in box.run("uninstall", "cursor", cwd=box.home).stdout, "it is remembered"
    box.run("uninstall", "all", box.work)
    assert tree(box.work) == before and box.brain.exists()


def test_update_refreshes_only_what_is_installed(box):
    box.repo("ledger").commit("feat: refunds")
    run = begin(box.work, as_of=NOW)
    install(run, " Claude-Code, continue,claude")
    uninstall(run, "continue")
    box.repo("billing").commit("feat: invoices")
    assert [(file.path, file.action) for file in update(run).files] == [("CLAUDE.md", "updated")]
    assert "billing" in (box.work / "CLAUDE.md").read_text()


def test_a_dry_run_on_a_fresh_workspace_writes_nothing_anywhere(box):
    box.repo("ledger").commit("feat: refunds")
    before = files_under(box.root)
    printed = box.run("install", "claude", box.work, "--dry-run", "--as-of", NOW).stdout
    assert "+# Working with Sam Sample" in printed and "CLAUDE.md: would be created" in printed
    assert files_under(box.root) == before


@pytest.mark.parametrize(("names", "hint"), [("claude,curser", "Did you mean 'cursor'"), (",", "Choose from aider")])
def test_a_wrong_name_fails_before_any_write(box, names, hint):
    with pytest.raises(InputError, match=hint):
        install(begin(box.work), names)
    assert not list(box.work.iterdir())


def test_uninstalling_nothing_writes_nothing(box):
    assert uninstall(begin(box.work), "all").removed == [] and not list(box.work.iterdir())
