from tests.sandbox import NOW
from tests.sources.services.fake_github import FakeGitHub


def weekly(box, *args):
    return box.run("weekly", *args, "--as-of", NOW).stdout


def test_the_update_as_it_reads(box, api):
    api.commit("feat: add a cart (#9)", at="2026-06-02T11:00")
    api.commit("feat: add partial refunds (#12)", lines=80)
    api.git("tag", "--annotate", "v1.0.0", "--message", "First")
    api.branch("ledger")
    api.commit("Add a ledger")
    for line in ("done: Paired with <Robin>", "plan: Write the runbook", "blocked: No sandbox account"):
        box.json("capture", line)
    box.json("highlight", "12", "--impact", "Refund tickets fell by a third.")
    assert weekly(box, "--format", "plain").splitlines() == [
        "Update, 10 Jun to 17 Jun 2026",
        "",
        "Shipped",
        "- Add partial refunds (#12). Refund tickets fell by a third.",
        "- Released v1.0.0",
        "",
        "Other work",
        "- Paired with <Robin>",
        "",
        "In flight",
        "- Add a ledger (on ledger, 1 commit, last touched 16 Jun)",
        "",
        "Next",
        "- Write the runbook",
        "",
        "Needs help",
        "- No sandbox account",
    ]
    slack = weekly(box, "--format", "slack")
    assert "• Add partial refunds (<https://github.com/sample/api/pull/12|#12>)" in slack
    assert "• Paired with &lt;Robin&gt;" in slack
    assert box.json("weekly").keys() == box.json("quarterly").keys() | {"planned", "blockers"}
    assert "Next" not in weekly(box, "--about", "refunds")
    # Today's plans and blockers are no part of an old week.
    old = weekly(box, "2026-W23", "--format", "plain")
    assert old == "Update, 1 Jun to 7 Jun 2026\n\nShipped\n- Add a cart (#9)\n"


def test_a_code_host_tells_what_is_next_and_what_is_stuck(box, monkeypatch):
    api = box.repo("api")
    api.git("remote", "add", "origin", "git@github.example.com:acme/api.git")
    api.branch("retries")
    retry = api.commit("Retry webhooks")
    with FakeGitHub() as github:
        for name, value in github.env.items():
            monkeypatch.setenv(name, value)
        github.pull("acme/api", 16, "Retry webhooks", branch="retries", commits=[retry], checks="failing")
        written = weekly(box, "--format", "plain")
    assert "Next\n- Fix the checks: Retry webhooks (#16)" in written
    assert "Needs help\n- Retry webhooks: #16 has failing checks" in written


def test_an_empty_week_is_said_plainly(box, api):
    assert weekly(box, "last") == "**Update, 8 Jun to 14 Jun 2026**\n\nNo work was found in these days.\n"


def test_releasing_many_packages_is_no_work_and_upkeep_says_what_it_is(box, api):
    for number in range(1, 9):
        api.commit(f"deps: bump to part{number} 1.{number}.0", "Cargo.toml", at=f"2026-06-16T10:0{number}")
        api.commit(f"part{number}-1.{number}.0", f"part{number}/Cargo.toml", at=f"2026-06-16T10:0{number}")
        api.git("tag", f"part{number}-1.{number}.0")
    api.commit("Prepare next development version", "gradle.properties")
    api.commit("feat: mend ``flag`` as #7 asks", lines=80)

    shipped = weekly(box, "--format", "plain")
    assert "part5-1.5.0 and 4 more" in shipped
    themes = box.json("weekly")["themes"]
    assert [theme["counts"] for theme in themes] == [{"feat": 1}, {"dependencies": 8, "generated": 1}]
    assert (
        "**Mend ``flag`` as [#7](https://github.com/sample/api/issues/7) asks**"
        in box.run("quarterly", "--as-of", NOW).stdout
    )
    api.commit("ci: skip Ruby 2.7", ".github/workflows/test.yml")
    assert "- CI: skip Ruby 2.7" in weekly(box, "--about", "Ruby")
