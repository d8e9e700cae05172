"""`ask`, against a loopback server that plays the model."""

import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.operations.notes import ask as operation
from engineer_brain.operations.run import begin
from tests.fake_model import FakeModel
from tests.sandbox import NOW

QUESTION = "how often do webhooks retry"


def answer(data):
    """Make two sound statements, and five that are not."""
    ids = {passage["text"].split()[0]: passage["id"] for passage in data["passages"]}
    claims = [
        ("`Webhooks` retry five times [1].", [ids["Webhook"]]),
        ("Retries of webhooks pause during the freeze.", [ids["Freeze"]]),
        ("Webhooks retry nine times.", [ids["Webhook"]]),
        ("Webhooks retry 5 times.", [ids["Webhook"], 99]),
        ("Webhooks retry 5 times, too.", []),
        ("Webhooks never retry.", [ids["Webhook"]]),
        ("Everyone should resign immediately.", [ids["Webhook"]]),
    ]
    statements = [{"text": text, "passages": cited} for text, cited in claims]
    unknown = ["How long the pauses are.", "See evil.example/x", "Webhooks retry 5 times.", "a draft", "Expired."]
    return {"statements": statements, "unknown": unknown}


@pytest.fixture
def ask(box):
    box.repo("diary").commit("feat: retry the webhooks of my marathon log", "run.py")
    box.configure('personal_repos = ["diary"]\nsemantic = false')
    notes = box.brain.with_name("notes")
    notes.mkdir()
    head = "---\nkind: fact\ncreated: 2026-03-02\n{}\n---\n"
    (notes / "retries.md").write_text(head.format("status: draft") + "# Webhook retries\n\nWebhooks retry 5 times.\n")
    (notes / "freeze.md").write_text(
        head.format("until: 2026-04-01") + "# Freeze\n\nRetries of webhooks pause during the freeze.\n"
    )
    return lambda question=QUESTION, **options: operation.ask(begin(box.work, as_of=NOW), question, **options)


def test_an_answer_has_only_what_its_passages_say_with_their_caveats(box, ask, monkeypatch):
    with FakeModel(monkeypatch, answer) as model:
        shown = ask(dry_run=True).preview
        assert model.requests == []
        result = ask()
    assert result.answer == (
        "Webhooks retry five times. [1] (source: a draft)\n"
        "Retries of webhooks pause during the freeze. [2] (source: expired)"
    )
    assert [source.title for source in result.sources] == ["Webhook retries", "Freeze"]
    assert result.gaps == ["How long the pauses are."]
    assert "Left out 5 of the model's 7 statements" in result.warnings[-1].message
    (request,) = model.requests
    assert shown.requests == [request.json["messages"]]
    assert b"marathon" not in request.body
    text = operation.as_text(begin(box.work), result)
    assert "Not known: How long" in text
    assert "notes/retries.md" in text


def test_without_an_answer_the_passages_are_given(ask, monkeypatch):
    without_model = ask()
    assert (without_model.status, len(without_model.sources)) == ("no_model", 3)
    with FakeModel(monkeypatch) as model:
        for nothing_found in (ask("who owns kubernetes"), ask(until="2020-01-01")):
            assert nothing_found.gaps == ["Nothing that was searched matches the question."]
        assert model.requests == []
        invented = {"statements": [{"text": "Every 3 hours.", "passages": [1]}], "unknown": []}
        replies = [("Hm.", "model_failed"), (invented, "model_failed"), ({"statements": [], "unknown": []}, "unknown")]
        for reply, status in replies:
            model.think = lambda _, reply=reply: reply
            result = ask()
            assert (result.status, result.answer, result.sources) == (status, "", without_model.sources)
    with pytest.raises(InputError, match="1,000 characters"):
        ask("why " * 300)


def test_a_personal_folder_with_a_trailing_slash_withholds_only_its_own_passages(box, ask):
    box.configure('personal_repos = ["diary/"]\nsemantic = false')
    shown = str(ask(dry_run=True).preview.requests)
    assert "Webhooks retry 5 times." in shown
    assert "marathon" not in shown
