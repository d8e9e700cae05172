import json

import pytest

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.ledger import read_ledger
from tests.delivery.support import put, stock, take, tree


@pytest.fixture
def state(box, monkeypatch):
    """A record with every kind of edit in it."""
    monkeypatch.setenv("CODEX_HOME", str(box.root / "moved"))
    stock(box.work)
    put(box.work, "aider,codex,gemini", scope="user")
    return Workspace(box.work).state


def slots(value):
    """Each container under `value`, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def test_a_value_of_the_wrong_type_is_refused_wherever_it_stands(box, state):
    stored = json.loads(state.read_text())
    places = [(stored, "delivery"), *slots(stored["delivery"])]
    assert len(places) > 100
    for container, key in places:
        right, container[key] = container[key], 1.5
        state.write_text(json.dumps(stored))
        with pytest.raises(RefusedError, match="is damaged"):
            read_ledger(Workspace(box.work))
        container[key] = right


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"had_table"', '"x"', "is damaged"),
        ('"user"', '"user", "more"', "is damaged"),
        ("GEMINI.md", "\\u0000", "is damaged"),
        ('"block"', '"patch"', "A newer engineer-brain"),
    ],
)
def test_a_record_that_cannot_be_used_changes_no_file(box, state, old, new, cause):
    state.write_text(state.read_text().replace(old, new))
    before = tree(box.root)
    with pytest.raises(RefusedError, match=cause):
        take(box.work, "aider,codex,gemini", "user")
    assert tree(box.root) == before
