"""A loopback server that plays a language model behind OpenAI's chat API."""

import json

from tests.stand_in import Reply, StandIn


def said(content):
    """The body of an answer whose text is `content`, or its JSON."""
    text = content if isinstance(content, str) else json.dumps(content)
    return {"choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": 70, "completion_tokens": 9}}


class FakeModel(StandIn):
    """`think(data)` is given the prompt's data, and returns what the model says, or a `Reply` of the server's."""

    def __init__(self, monkeypatch, think=None):
        super().__init__(self._complete)
        self.think = think
        monkeypatch.setenv("ENGINEER_BRAIN_MODEL_URL", f"{self.url}/v1")
        monkeypatch.setenv("ENGINEER_BRAIN_MODEL", "sample-model")

    def _complete(self, request):
        assert request.path == "/v1/chat/completions"
        answer = self.think(json.loads(request.json["messages"][-1]["content"]))
        return answer if isinstance(answer, Reply) else said(answer)
