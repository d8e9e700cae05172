from collections import Counter
from datetime import date
from pathlib import Path

from engineer_brain.notes.subjects import Decision, later_decisions, relation, statement_of


def test_most_reversals_and_paraphrases_are_noticed_and_few_unrelated_pairs():
    found = Counter()
    for line in Path(__file__).with_name("subject_pairs.txt").read_text().splitlines():
        if not line.startswith("#"):
            label, older, newer = line.split(" | ")
            found[label, relation(newer, older)] += 1
    assert found["changed", "reversal"] >= 25
    assert found["same", "paraphrase"] >= 13
    assert found["apart", None] >= 42
    assert not found["changed", "paraphrase"]


def test_the_latest_decision_on_a_subject_replaces_the_earlier_ones():
    def decision(key, title, text, day):
        return Decision(key, statement_of(title, text), date(2026, 3, day))

    decisions = [
        decision("redis", "ADR 7", "# ADR 7\n\nWebhook retries now use Redis. It is there already.", 2),
        decision("sqs", "Queue choice", "We will use SQS for webhook retries.", 2),
        decision("nats", "Use NATS for webhook retries", "Use NATS for webhook retries.", 9),
        decision("orders", "Orders", "The database is Postgres.", 1),
        decision("billing", "Billing", "The database is MySQL.", 3),
    ]
    assert later_decisions(decisions) == {"sqs": "nats", "redis": "nats"}
    assert later_decisions(decisions[:2]) == {"sqs": "redis"}
