import pytest

from engineer_brain.insight.changes.footprint import role_of


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("CHANGELOG.md", "changelog"),
        ("change-log.rst", "changelog"),
        ("HISTORY-1.x.md", "changelog"),
        (".changeset/brave-owls.md", "changelog"),
        ("src/history_view.py", "product"),
        ("src/news-feed.ts", "product"),
        ("docs/history_api.md", "docs"),
    ],
)
def test_a_file_is_no_changelog_for_sharing_a_word_with_one(path, role):
    assert role_of(path) == role
