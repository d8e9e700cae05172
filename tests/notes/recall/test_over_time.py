"""What recall makes of dates, expiry, reversals, waiting changes, names and links."""


def results(box, *words, as_of="2026-03-11"):
    return box.json("recall", *words, as_of=as_of)["results"]


def titles(box, *words, **options):
    return [result["title"] for result in results(box, *words, **options)]


def test_a_period_narrows_or_lists(box, memory):
    api = box.repo("api")
    api.commit("fix: refund rounding", at="2025-11-20T10:00:00+00:00")
    api.commit("feat: refund by voucher", at="2026-03-04T10:00:00+00:00")
    memory.write("2026-03-03.md", "# Daily\n\nPaired with Robin.")
    memory.write("freeze.md", "# Freeze\n\nNo refund ships in December.", created="2025-10-01", updated="2026-01-05")
    memory.write("undated.md", "# Refund basics")
    assert titles(box, "what did I work on last week?") == ["feat: refund by voucher", "Daily"]
    cut = box.run("recall", "what did I do on 2026-03-04", "--limit", "1", "--as-of", "2026-03-11").stdout
    assert "The latest 1 result (keyword search, on 2026-03-04). Raise --limit" in cut
    assert titles(box, "refunds", "--since", "2026-03-01") == ["feat: refund by voucher"]
    assert titles(box, "refunds", "--until", "October") == ["Freeze"]
    assert titles(box, "refunds in December") == ["Freeze"]
    assert "Freeze" in titles(box, "can refunds ship this week")
    assert titles(box, "what is no good for sourdough") == []


def test_what_no_longer_holds_comes_after_what_does(box, memory):
    memory.write("frozen.md", "# Staging is frozen", until="2026-03-04")
    memory.write("hosts.md", "# Hosts\n\nStaging runs on two machines, which the platform team looks after.")
    memory.write("sqs.md", "We will use SQS for webhook retries.", title="SQS", kind="decision", created="2026-01-12")
    memory.write("new.md", "# Webhook retries now use Redis", kind="decision", created="2026-02-20", status="draft")
    assert results(box, "staging frozen", as_of="2026-03-04")[0]["status"] == "active"
    assert [result["status"] for result in results(box, "staging frozen")] == ["active", "expired"]
    newer, older = results(box, "SQS")
    assert older["reversed_by"]["path"] == newer["path"] == ".engineer-brain/notes/new.md"
    assert [result["reversed_by"] for result in results(box, "SQS", as_of="2026-02-01")] == [None]


def test_a_waiting_change_is_found_until_it_is_decided(box):
    box.run("remember", "--title", "Orders", "--fact", "database=Postgres 14")
    box.run("remember", "--draft", "--title", "Orders", "--fact", "database=Aurora")
    [found] = results(box, "aurora")
    [change] = found["pending"]
    assert (found["title"], change["before"], change["after"]) == ("Orders", "Postgres 14", "Aurora")
    assert "UNREVIEWED" in box.run("recall", "orders").stdout
    box.run("review", "reject", change["id"])
    assert results(box, "aurora") == []


def test_a_name_counts_without_brackets_and_modes_follow_links(box, memory):
    memory.write("orders.md", "# Orders\n\nSee [[Runbook]].", kind="project", aliases="OMS")
    memory.write("runbook.md", "# Runbook\n\nThen [[Pager]].")
    memory.write("pager.md", "# Pager")
    memory.write("reorg.md", "# Reorg\n\nOMS is slow. We cancel orders nightly.\nPriya owns OMS.")
    memory.write("old.md", "# Old\n\nRobin owns OMS.", until="2026-01-01")
    [card] = [result for result in results(box, "who owns Orders") if result["kind"] == "project"]
    assert [mention["text"] for mention in card["mentions"]] == ["Priya owns OMS.", "OMS is slow."]
    assert titles(box, "pager", "--mode", "conservative") == ["Pager", "Runbook"]
    assert titles(box, "pager", "--mode", "balanced") == ["Pager", "Runbook", "Orders"]
    assert "Reorg" in titles(box, "pager", "--mode", "tokenmax")
    assert titles(box, "pager -kind:project", "--mode", "balanced") == ["Pager", "Runbook"]
