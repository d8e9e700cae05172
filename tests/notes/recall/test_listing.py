import shutil
import sys

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.recall.sources import listing


@pytest.fixture
def notes(memory, monkeypatch):
    monkeypatch.setattr(listing, "WORTH_WATCHING", 1)
    memory.write("fruit/a.md", "apples")
    return memory.notes


def settle(memory):
    """Search until the folder is watched, where it can be."""
    for _ in range(3):
        assert memory.titles("apples") == ["a"]


def swap_the_parent(notes):
    notes.parent.rename(notes.parent.with_name("old"))
    notes.mkdir(parents=True)
    (notes / "c.md").write_text("plums")


def add_a_folder(notes):
    (notes / "fruit/new").mkdir()
    (notes / "fruit/new/b.md").write_text("plums")


@pytest.mark.parametrize(
    ("change", "titles"),
    [
        (lambda notes: (notes / "fruit/a.md").write_text("grapes"), []),
        (lambda notes: (notes / "fruit/a.md").rename(notes / "z.md"), ["z"]),
        (lambda notes: (notes / "fruit").rename(notes.parent / "gone"), []),
        (shutil.rmtree, []),
        (add_a_folder, ["a", "b"]),
        (swap_the_parent, ["c"]),
    ],
)
def test_the_very_next_search_sees_a_change(memory, notes, change, titles):
    settle(memory)
    change(notes)
    assert sorted(memory.titles("apples plums")) == titles


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_edit_by_another_name_is_seen(box, memory, notes, link):
    outside = box.root / "outside.md"
    outside.write_text("pears")
    getattr(notes / "linked.md", link)(outside)
    settle(memory)
    outside.write_text("plums")
    assert memory.titles("plums") == ["linked"]


def test_a_quiet_folder_is_not_listed_again(box, memory, notes):
    if sys.platform != "linux" or notes.stat().st_dev not in listing._local_devices():
        pytest.skip("only a local disk under Linux is watched")
    settle(memory)
    assert listing.current_listing(Workspace(box.work)) is listing.current_listing(Workspace(box.work))
