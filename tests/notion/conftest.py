import pytest

from tests.notion import description
from tests.notion.fake_notion import TOKEN, FakeNotion
from tests.npm import published_file
from tests.sandbox import NOW
from tests.stand_in import StandIn

ORDERS = """\
---
id: orders
kind: project
tags: [backend]
---
# Orders

Takes **orders** from the [storefront](https://example.com/shop).

| Fact | Value | Date |
|---|---|---|
| database | Postgres 14 | 2026-01-05 |
"""


class Brain:
    """A workspace with one project, and the commands on it."""

    def __init__(self, box, notion):
        self._box = box
        self._notion = notion
        self.folder = box.brain.parent
        self.orders = self.write("projects/orders.md", ORDERS)
        self.inbox = self.folder / "notes/inbox.md"

    def write(self, path, text):
        file = self.folder / "notes" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def note(self, kind, title, body="", **fields):
        lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
        return self.write(
            f"{title.lower().replace(' ', '-')}.md", f"---\nkind: {kind}\n{lines}---\n# {title}\n\n{body}"
        )

    def change(self, file, old, new):
        assert old in file.read_text(encoding="utf-8")
        file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    def connect(self, *options, **expected):
        link = f"https://www.notion.so/acme/My-Brain-{self._notion.page.replace('-', '')}?pvs=4"
        return self._box.run("notion", "connect", link, *options, **expected)

    def sync(self, *options, as_of=NOW):
        return self._box.json("notion", "sync", *options, as_of=as_of)

    def propose(self, fact, value, target="orders"):
        options = ["--fact", fact, "--text", value, "--why", "It was said.", "--source", "Planning"]
        return self._box.json("propose", "fact", target, *options)["proposal"]["id"]

    def assert_settled(self):
        """Check that a sync on the next day takes nothing and sends no write."""
        self._notion.log.clear()
        report = self.sync(as_of="2026-06-18")
        assert (self._notion.writes, report["received"], report["sent"]) == ([], [], [])
        return report


@pytest.fixture(scope="session")
def published_description(pytestconfig):
    file = published_file(pytestconfig, description.PACKAGE, description.FILE)
    return file and description.Description(file)


@pytest.fixture
def notion(published_description, monkeypatch):
    fake = FakeNotion(published_description)
    with StandIn(fake) as server:
        monkeypatch.setenv("NOTION_URL", server.url)
        monkeypatch.setenv("NOTION_TOKEN", TOKEN)
        yield fake


@pytest.fixture
def brain(box, notion):
    return Brain(box, notion)
