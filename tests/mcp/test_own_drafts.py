"""An assistant's drafts stay right without the user, and `recall` gives it what it asked for."""

from tests.delivery.support import write


def test_propose_corrects_an_own_draft_until_the_user_has_approved_it(box, agent):
    agent.call("remember", title="Checkout", kind="project", fact=["lead=Omar"])
    change = {"kind": "fact", "target": "Checkout", "fact": "lead", "why": "Told so."}
    for lead in ("Yuki", "Ines"):
        assert agent.call("propose", text=lead, **change)["action"] == "corrected"
    (draft,) = box.json("review")["proposals"]
    assert "Ines" in draft["after"]
    box.json("review", "approve", draft["id"])
    assert agent.call("propose", text="Omar", **change)["action"] == "proposed"


def test_the_later_of_two_drafts_comes_first(agent):
    agent.call("remember", text="The ledger service runs on Node 18.")
    agent.call("remember", text="The ledger service runs on Node 22.")
    results = agent.call("recall", query="which node does ledger run on")["results"]
    assert [result["title"][-2:] for result in results] == ["22", "18"]


def test_an_expired_draft_no_longer_waits(box, agent, api):
    agent.call("remember", text="Marta is on leave.", until="2026-06-19")
    assert len(box.json("review", as_of="2026-06-19")["proposals"]) == 1
    assert "waits for you" in box.run("sync", "--as-of", "2026-06-19").stderr
    assert box.json("review", as_of="2026-06-20")["proposals"] == []
    assert "waits for you" not in box.run("sync", "--as-of", "2026-06-20").stderr


def test_a_mode_sets_the_budget_unless_the_call_does(box, agent):
    write(box.brain.parent / "notes", {f"{n}.md": "The ledger adds up each entry. " * 20 for n in range(50)})
    assert len(agent.call("recall", query="ledger", mode="tokenmax")["results"]) == 50
    assert "cut" in agent.call("recall", query="ledger", mode="tokenmax", budget=6000)


def test_one_shared_word_does_not_answer_a_question_on_another_topic(agent, api):
    agent.call("remember", text="Kafka it is.")
    assert agent.call("recall", query="how many laps make a round in speed skating")["results"] == []
    assert agent.call("recall", query="which bug made me round things")["results"]
    assert agent.call("recall", query="why did we choose kafka for streaming")["results"]
