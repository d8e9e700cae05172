"""One use of every command that prints JSON, which leaves a file of every stored format. All of it is sample data.

Later releases are compared with what this printed for earlier ones, so add steps and change none.
"""

import json
import os
from shlex import quote
from unittest.mock import patch

from tests.notion.fake_notion import TOKEN, FakeNotion
from tests.release.running import document, hosting, serving
from tests.sandbox import NOW, OTHER, YESTERDAY, Repo
from tests.scheduling.stand_ins import StandInSchedulers
from tests.sources.services.fake_gcal import FakeCalendar
from tests.sources.services.fake_github import FakeGitHub
from tests.sources.services.fake_jira import FakeJira
from tests.stand_in import StandIn

AT = f"--as-of {NOW}"
GROUPS = ("notes", "review", "library", "mount", "notion", "schedule", "token", "team-brain")
TRANSCRIPT = "WEBVTT\n\n00:00:01.000 --> 00:00:04.000\n<v Sam Sample>{}\n"
CONFIG = """# Sample data.
authors = ["sam@example.com"]
personal_repos = ["garden"]
workdays = ["mon", "tue", "wed", "thu"]
pin = ["Python"]

[thresholds]
strong_commits = 4
"""
OWN_FILES = {
    "work/AGENTS.md": "# Sample rules\r\n\r\nUse tabs.",
    "work/.aider.conf.yml": "# Sample settings\nread:\n  - NOTES.md\n",
    "work/.mcp.json": '{\n\t"mcpServers": {"sample": {"command": "true"}}\n}\n',
    "home/.codex/AGENTS.md": "\ufeffSample rules of Sam's.\n",
    "home/.codex/config.toml": '# Sample settings\nmodel = "sample"\n',
}
"""What the user had before `install`."""


class Tour:
    def __init__(self, box, monkeypatch):
        self.box, self.monkeypatch, self.documents = box, monkeypatch, {}

    def __call__(self, line, name=None, **options):
        """Without a `name`, the document is known by its verb."""
        words = line.split()
        name = name or " ".join(words[: 2 if words[0] in GROUPS else 1])
        printed = document(line, **options)
        self.documents.setdefault(name, printed)
        return printed

    def take(self, at_the_end=lambda: None):
        """`at_the_end` is called when all is stored, while the team's server still runs."""
        with serving(self.box.root / "team.db") as ready:
            with (
                self.monkeypatch.context() as connected,
                FakeGitHub() as github,
                FakeJira() as jira,
                FakeCalendar() as calendar,
            ):
                for name, value in calendar.env.items():
                    connected.setenv(name, value)
                _work(self.box, github, jira, calendar)
                self._profile(jira)
                self._notes()
                self._reports()
                self._elsewhere()
                self._meeting()
                self._notion()
                self._unattended()
                self("logout jira")
            self(f"demo {quote(str(self.box.root / 'others/demo'))} {AT}")
            self.documents["team-brain serve"] = ready
            self._team(ready["url"])
            # Nothing listens at this address afterwards, so no later step may ask a service.
            with FakeJira() as jira:
                self._log_in(jira)
            at_the_end()
        return self.documents

    def _log_in(self, jira):
        self(f"login jira --url {jira.url} --email sam@example.com --token-stdin", "login SERVICE", stdin=jira.token)

    def _profile(self, jira):
        box = self.box
        for name, text in OWN_FILES.items():
            (box.root / name).parent.mkdir(exist_ok=True)
            (box.root / name).write_bytes(text.encode())
        box.configure(CONFIG)
        self._log_in(jira)
        self("login")
        self("init --as-of 2026-06-01")
        text = box.brain.read_text(encoding="utf-8")
        box.brain.write_text(f"{text}- [ ] Learn Rust\n\n## Sample section\n\nSam's own words: café.\n", "utf-8")
        for kind in ("rule", "skill", "command", "agent", "mcp"):
            self(f"library new {kind} sample-{kind}")
        self("library list")
        self(f"install claude,codex,aider,gemini {AT}")
        self("uninstall gemini")
        self(f"install codex --scope user {AT}", "install user")
        self("platforms")

    def _notes(self):
        self(f"remember 'Sample: takes orders.' --title Orders --kind project --alias OMS --fact db=SQLite {AT}")
        self(f"remember 'Sample: [[Orders]] retries webhooks.' --title Retries --tag hooks --source PAY-7 {AT}")
        self(f"remember 'It backs off, see [[Nowhere]].' --title Retries --source PAY-8 {AT}", "remember again")
        self(f"remember 'Sample: knows billing.' --title Robin --kind person --draft {AT}")
        self(f"remember 'Sample: an old habit.' --title Habit {AT}")
        self(f"remember 'Sample: round late.' --title Rounding --kind decision {AT}")
        self(f"forget Habit --reason Outgrown {AT}")
        for line in ("done: Paired on refunds", "blocked: No sandbox", "win: Faster checkout", "learned: Round late"):
            self(f"capture '{line}' --date yesterday {AT}")
        self(f"notes inbox --file 4 {AT}", "notes inbox file")
        self(f"notes inbox {AT}")
        asked = ("fact Orders --fact db --text Postgres", *(f"add Orders --text 'Sample {n}.'" for n in (1, 2, 3)))
        ids = [self(f"propose {each} --why 'A sample' --source PAY-7 {AT}")["proposal"]["id"] for each in asked]
        self(f"review list {AT}")
        self(f"review show {ids[0]} {AT}")
        self(f"review approve {ids[0]} {AT}")
        self(f"review edit {ids[1]} --text 'Sample, reworded.' {AT}")
        self(f"review reject {ids[2]} --reason 'Not so' {AT}")
        for line in ("show Orders", "list", "lineage retries", f"lint {AT}", "graph", "index"):
            self(f"notes {line}")
        self("notes show Order5", "notes show near")

    def _reports(self):
        for line in ("update", "scan", "sync", "quarterly", "reflect", "why python", "prs", "jira", "doctor"):
            self(f"{line} {AT}")
        for action in ("status", "upcoming", "calendars"):
            self(f"gcal {action} {AT}", f"gcal {action}")
        self(f"recall orders {AT}")
        self(f"whoami {AT}")
        for line in ("highlight 12 --impact 'Sample: fewer tickets.'", "weekly", "annual"):
            self(f"{line} {AT}")
        self("context")
        self("compile")
        oldest = self("history")["versions"][-1]["id"]
        self(f"history {oldest}", "history VERSION")
        self(f"restore {oldest} --dry-run")
        self(f"catchup --since 2026-01-01 {AT}", "catchup")
        self(f"handover {AT}")
        self(f"reviewers api {AT}", "reviewers")

    def _elsewhere(self):
        root = self.box.root
        for name in ("adr", "vault"):
            (folder := root / "mounted" / name).mkdir(parents=True)
            (folder / "0001-queue.md").write_text("# Queue\n\nSample: orders wait in a queue.\n")
            self(f"mount add {quote(str(folder))}")
        self("mount remove vault")
        self("mount list")
        self(f"ask 'where do orders wait' {AT}")
        Repo(root).git("init", "--bare", "--template=", "notes.git")
        self(f"notes remote {quote(str(root / 'notes.git'))}")
        self("notes push")
        self("notes pull")
        self(f"remember 'Sample: staging is frozen.' --title Freeze --until 2026-06-18 {AT}", "remember until")
        self(f"remember 'Sample: I prefer tabs.' --title Tabs --kind preference {AT}", "remember preference")

    def _meeting(self):
        said = "Refunds go back to the card."
        self(f"ingest - --title 'Sample planning' --date 2026-06-15 {AT}", stdin=TRANSCRIPT.format(said))
        findings = json.dumps([{"kind": "decision", "text": f"Sample: {said}", "quote": said}])
        self(f"notes findings 'Sample planning' {quote(findings)} {AT}")
        self("notes transcript 'Sample planning'")

    def _notion(self):
        notion = FakeNotion(None)
        with StandIn(notion) as server, self.monkeypatch.context() as connected:
            connected.setenv("NOTION_URL", server.url)
            connected.setenv("NOTION_TOKEN", TOKEN)
            self(f"notion connect {notion.page}")
            self(f"notion sync {AT}")
            self(f"notion status {AT}")

    def _unattended(self):
        with StandIn(lambda request: "ok") as slack, self.monkeypatch.context() as connected:
            connected.setenv("SLACK_WEBHOOK_URL", f"{slack.url}/services/T0/B0/sample")
            self(f"sync --post {AT}", "sync post")
        with patch.dict(os.environ, PATH=os.defpath):  # a job stores it
            StandInSchedulers(self.box)
            for line in ("add update", "add sync", "run sync", "list", "remove sync"):
                self(f"schedule {line}")
        for line in ("new phone", "new bot", "list", "revoke bot"):
            self(f"token {line}")
        with hosting() as ready:
            self.documents["serve"] = ready

    def _team(self, url):
        def team(line, name=None):
            return self(f"team-brain {line}", name and f"team-brain {name}")

        invite = team(f"register Samples Sam --server {url}")["invite"]
        for name, line in (("Robin", f"join {invite} Robin"), ("Kim", f"onboard {invite} Kim PAY-7")):
            with self.monkeypatch.context() as theirs:
                (home := self.box.root / "others" / name).mkdir(parents=True)
                theirs.setenv("HOME", str(home))
                theirs.chdir(home)
                team(f"{line} --server {url}")
                if name == "Robin":
                    team("remember PAY-7 'Sample: refunds settle in two days.' --source-ref docs/refunds.md")
                else:
                    team("leave")
        team("attach PAY-7 --title Refunds --status Open --page")
        for kind in ("decision", "question", "risk", "task"):
            team(f"remember PAY-7 {quote(f'A sample {kind} on vouchers.')} --kind {kind}")
        team("attach PAY-9 --title Ledger")
        for line in ("correct 1 'Sample: refunds settle in three days.'", "forget 2", "restore 2", "forget 4"):
            team(line)
        for line in ("history 1", "recall PAY-7 refunds", "breakdown PAY-7", "detach PAY-9", "initiatives", "metrics"):
            team(line)
        for line in ("role Robin viewer", "members", "revoke Robin", "rotate-invite", "whoami", "teams", "use samples"):
            team(line)
        team("watch --after 0 --count 1 --timeout 60")
        team("sync")
        team("lost")
        backup, database = (quote(str(self.box.root / name)) for name in ("backup.gz", "others/restored.db"))
        team(f"backup {backup} --database {quote(str(self.box.root / 'team.db'))}")
        team(f"restore-backup {backup} --database {database} --old-keys keep")
        team("remember PAY-7 'Sample: written offline.' --offline", "remember offline")
        team("queue")


def _work(box, github, jira, calendar):
    api = box.repo("api")
    api.git("remote", "add", "origin", "git@github.example.com:acme/api.git")
    for day in range(1, 7):
        api.commit(f"fix(billing): round sample {day}", "src/billing/tax.py", at=f"2026-05-2{day}T10:00")
    api.commit("feat(billing): add rates", "src/billing/rates.py", at="2026-06-12T10:00", by=OTHER)
    api.commit("Pair on rates\n\nCo-authored-by: Sam Sample <sam@example.com>", at="2026-06-15T10:00", by=OTHER)
    title = "feat(billing): add partial refunds"
    squash = api.commit(f"{title} (#12)", "src/billing/refunds.py", "tests/test_refunds.py", lines=80)
    github.pull("acme/api", 12, title, merged=YESTERDAY, branch="PAY-7-refunds", merge_commit=squash)
    api.branch("pay-8-retries")
    retry = api.commit("Retry webhooks", "src/hooks/send.py", at="2026-06-16T15:00")
    api.write("src/hooks/draft.py", "sample\n")
    box.repo("garden").commit("feat: water the sample", "water.go")
    github.pull("acme/api", 16, "Retry webhooks", branch="pay-8-retries", commits=[retry], checks="failing")
    github.pull("acme/api", 15, "Cache rates", author="robin", reviews=[("sam", "approved", YESTERDAY)])
    github.pull("acme/api", 17, "Add a theme", author="kim", asked={"sam": YESTERDAY})
    github.pull("acme/api", 9, "Show receipts", asked={"kim": "2026-06-01T11:00"})
    github.release("acme/api", "v1.4.0", "2026-06-16T17:00")
    jira.add("PAY-7", "Refunds", "Done")
    jira.add("PAY-10", "Move to the tax service", blocked_by={"OPS-3": "In Progress"}, sprint="active")
    calendar.add("Refunds demo", "2026-06-18T14:00")
    calendar.add("Away", "2026-06-08", "2026-06-09", eventType="outOfOffice")
