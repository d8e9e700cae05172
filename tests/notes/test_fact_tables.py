"""Which tables hold a note's facts."""

from engineer_brain.core.workspace import Workspace

HOSTS = """# Hosts

## Production

| Fact | Value | Owner |
|---|---|---|
| Host | prod-1 | Ana |

## Staging

| Fact | Value | Owner |
|---|---|---|
| Host | stage-1 | Ben |
"""


def test_tables_that_describe_different_things_stay_as_written(box):
    file = Workspace(box.work).notes / "hosts.md"
    file.parent.mkdir(parents=True)
    file.write_text(HOSTS)
    assert box.json("notes", "show", "Hosts")["note"]["facts"] == []
    assert "superseded" not in box.run("recall", "production host").stdout

    box.run("remember", "--title", "Hosts", "--fact", "Host=prod-2")
    assert HOSTS in file.read_text()
    (fact,) = box.json("notes", "show", "Hosts")["note"]["facts"]
    assert [row["value"] for row in fact["rows"]] == ["prod-2"]

    file.write_text(HOSTS.partition("## Staging")[0])
    assert [fact["value"] for fact in box.json("notes", "show", "Hosts")["note"]["facts"]] == ["prod-1"]
    assert "| Host | prod-1 | Ana |" in box.run("notes", "show", "Hosts").stdout
