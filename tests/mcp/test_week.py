"""A week with an assistant, which must get the right answer each day. It starts on Monday 15 June 2026."""

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.profile import PROFILE_URI
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import personal_server
from tests.mcp.conftest import Agent

DATABASE = "which database does Orders use"
RETRIES = "what will we use for webhook retries"
STAGING = "is staging frozen"


class Day(Agent):
    def __init__(self, box, day):
        self.now = f"2026-06-{day}T10:00"
        self.box = box
        super().__init__(personal_server(Scope(Workspace(box.work), as_of=self.now)))

    def ask(self, question):
        return self.call("recall", query=question)["results"]

    def user(self, *words):
        return self.box.run(*words, "--as-of", self.now)

    def waiting(self):
        return [proposal["kind"] for proposal in self.call("review_list")["proposals"]]


def test_the_answers_stay_right_for_a_week(box):
    box.repo("api").commit("feat: add invoices", at="2026-06-12T10:00")
    instructions = box.work / "CLAUDE.md"

    monday = Day(box, 15)
    monday.user("install", "claude")
    monday.call("remember", title="Orders", kind="project", fact=["database=Postgres 13"])
    assert monday.call("remember", title="Orders", fact=["database=Postgres 14"])["action"] == "updated"
    monday.call("remember", text="We will use SQS for webhook retries.", kind="decision")
    monday.call("remember", text="Staging is frozen.", until="wednesday")
    monday.call("remember", text="I prefer pytest to unittest.", kind="preference")
    monday.call("remember", text="The orders port is 9999.")
    assert monday.call("forget", name="The orders port is 9999.")["action"] == "retired"
    assert "9999" not in str(monday.ask("orders port"))
    assert "database: Postgres 14" in monday.ask(DATABASE)[0]["snippet"]
    assert "pytest" not in instructions.read_text()
    assert "4 drafts and proposals wait" in monday.user("sync").stderr
    monday.user("review", "approve", "--all")
    assert "- I prefer pytest to unittest." in instructions.read_text()
    assert "- I prefer pytest to unittest." in monday.read(PROFILE_URI)

    tuesday = Day(box, 16)
    for version in (15, 16):
        assert tuesday.call("remember", title="Orders", fact=[f"database=Postgres {version}"])["action"] == "proposed"
    (change,) = tuesday.ask(DATABASE)[0]["pending"]
    assert (change["before"], change["after"]) == ("Postgres 14", "Postgres 16")
    assert tuesday.waiting() == ["fact"]

    wednesday = Day(box, 17)
    assert wednesday.ask(STAGING)[0]["status"] == "active"
    wednesday.call("remember", text="We dropped SQS; webhook retries now use Redis streams.", kind="decision")
    newer, older = wednesday.ask(RETRIES)[:2]
    assert "Redis" in newer["title"]
    assert newer["status"] == "draft"
    assert [change["kind"] for change in older["pending"]] == ["supersede"]

    thursday = Day(box, 18)
    assert [result["status"] for result in thursday.ask(STAGING)] == ["expired"]
    thursday.user("review", "approve", "--all", "--kind", "fact")
    orders = thursday.ask(DATABASE)[0]
    assert "database: Postgres 16" in orders["snippet"]
    assert orders["pending"] == []

    friday = Day(box, 19)
    assert friday.call("forget", name="I prefer pytest to unittest.")["action"] == "proposed"
    assert "pytest" in instructions.read_text()
    friday.user("review", "approve", "--all")
    assert "pytest" not in instructions.read_text()
    newer, older = friday.ask(RETRIES)[:2]
    assert "Redis" in newer["title"]
    assert (newer["status"], older["status"]) == ("active", "superseded")
    assert friday.waiting() == []
