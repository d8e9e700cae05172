from engineer_brain.insight.ranking.accomplishments import accomplishments_of
from engineer_brain.insight.ranking.themes import themes_of
from tests.insight.changes.made import change


def outline(*changes, highlights=0):
    found = accomplishments_of(list(changes))
    themes = themes_of(found, found[:highlights])
    assert sorted(each.title for theme in themes for each in theme.changes) == sorted(each.title for each in changes)
    return [(theme.kind, theme.label, len(theme.changes)) for theme in themes]


def test_highlights_come_first_then_the_next_largest_then_the_tail():
    assert outline(
        change("Add a ledger", lines=900),
        change("Add refunds", tickets=("PAY-7",)),
        change("Show returns", repo="web", tickets=("PAY-7",)),
        change("Add OAuth login", "app/oauth.py"),
        change("Fix OAuth login on phones", "app/oauth.py"),
        change("Explain it all", "docs/a.md"),
        change("Cache wheels", ".github/workflows/ci.yml"),
        change("Fix the greeting"),
        highlights=1,
    ) == [
        ("project", "Add a ledger", 1),
        ("ticket", "PAY-7", 2),
        ("project", "Add OAuth login", 2),
        ("rest", "api", 1),
        ("docs", None, 1),
        ("upkeep", None, 1),
    ]


def test_security_fixes_stand_apart():
    assert outline(change("Fix an XSS hole"), change("Stop path traversal", day=9)) == [("security", None, 2)]


def test_the_tail_names_few_and_no_chore():
    fixes = [change(f"Fix {word}", day=n) for n, word in enumerate(["ant", "bee", "cat", "dog", "eel", "fox", "gnu"])]
    bump = change("Bump left-pad", "package.json", kind="dependencies")
    rest, upkeep = themes_of(accomplishments_of([*fixes, change("Add yaks", lines=1), bump]), [])
    assert [each.title for each in rest.named] == ["Add yaks", "Fix ant", "Fix bee", "Fix cat", "Fix dog"]
    assert upkeep.named == []
