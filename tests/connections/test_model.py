"""The client for the user's own model, and its login."""

import pytest

from engineer_brain.connections import model
from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.lookup import find_connection
from engineer_brain.core.errors import InputError
from tests.fake_model import said
from tests.stand_in import HANG, Reply, StandIn

KEY = "sample-key-4711"


class Colour(model.Reply):
    name: str


def complete(server, data="sky", seconds=30):
    connection = Connection(f"{server.url}/v1", KEY, {"model": "sample-model"})
    return model.complete(connection, model.Prompt("Name its colour.", data, Colour), Deadline.after(seconds))


def test_a_server_without_schemas_is_asked_again_and_may_wrap_its_answer():
    def old_server(request):
        if "response_format" in request.json:
            return Reply({"error": {"message": "unknown parameter"}}, 400)
        return said('<think>{no}</think>Sure:\n```json\n{"name": "blue"}\n```')

    with StandIn(old_server) as server:
        assert complete(server) == model.Completion(Colour(name="blue"), 70, 9)
    first, second = server.requests
    assert first.json["response_format"]["json_schema"]["schema"]["required"] == ["name"]
    assert second.json == {"model": "sample-model", "messages": first.json["messages"]}
    assert second.headers["authorization"] == f"Bearer {KEY}"


def test_the_json_is_found_however_a_model_wraps_it():
    answers = [
        said('Perhaps {"name": "red"}?\n</think>\n{"name": "blue"}'),
        said('For {name}:\n```json\n{\n  "name": "blue"\n}\n```\nI left out {shade}.'),
        {"choices": [{"message": {"content": [{"type": "thinking"}, {"type": "text", "text": '{"name": "blue"}'}]}}]},
    ]
    with StandIn(lambda request: Reply("", 500) if "response_format" in request.json else answers.pop()) as server:
        assert [complete(server).reply.name for _ in range(3)] == ["blue"] * 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"choices": [{"message": {"content": '{"name": "bl'}, "finish_reason": "length"}]}, "cut off"),
        (said("Blue, I think."), "form asked for"),
        (said({"name": ["blue"]}), "form asked for"),
        ({"choices": []}, "unexpected shape"),
        (said("x" * model.MAX_ANSWER_BYTES), "over 1 MB"),
        (Reply({"error": {"message": f"{KEY} is wrong"}}, 401), r"\[hidden\] is wrong"),
        (HANG, "in time"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_its_cause(reply, cause):
    with StandIn(lambda _: reply) as server, pytest.raises(ServiceError, match=cause):
        complete(server, seconds=0.05 if reply is HANG else 30)


def test_neither_a_redirect_elsewhere_nor_too_much_data_is_sent():
    with StandIn(lambda _: {}) as other, StandIn(lambda _: Reply("", 307, {"location": other.url})) as server:
        with pytest.raises(InputError, match="the limit is"):
            complete(server, "x" * model.MAX_DATA_CHARACTERS)
        with pytest.raises(ServiceError, match="another host"):
            complete(server)
    assert (len(server.requests), other.requests) == (1, [])


def test_login_needs_a_model_that_the_server_has_and_no_key(box):
    def serve(request):
        if request.json["model"] == "small":
            return said("OK")
        return Reply({"error": {"message": "model not found"}}, 404)

    with StandIn(serve) as server:
        login = ["login", "model", "--url", f"{server.url}/v1/"]
        assert "no default model" in box.run(*login, code=2).stderr
        assert "model not found" in box.run(*login, "--model", "large", code=3).stderr
        assert find_connection("model").connection is None
        box.run(*login, "--model", "small")
    assert find_connection("model").connection == Connection(f"{server.url}/v1", "", {"model": "small"})
    assert server.requests[-1].headers["authorization"] is None
