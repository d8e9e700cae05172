"""Writers and watchers on two replicas, one of which is killed midway. A test runs it small, and a benchmark large."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from uuid import uuid4

import httpx

from tests.team.support import Client, Server

_KEY, _LAST = "LOAD-1", "LAST-1"


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    retried: int
    """Requests that the killed replica left unanswered."""
    replayed: int
    """Those of them that it had committed."""
    lost: int
    doubled: int
    unseen: int
    """By a watcher on the survivor, or one that began on the other and resumed."""
    in_order: bool
    """Both saw the cursors 1, 2, 3... each once."""

    @property
    def is_sound(self) -> bool:
        return self.in_order and not (self.lost or self.doubled or self.unseen)


def write_through_a_kill(doomed: Server, survivor: Server, writers: int, writes: int) -> Outcome:
    team = Client(doomed.url).new_team().at(survivor)
    members = [team.add(f"Writer {number}") for number in range(writers)]
    answers: dict[str, Any] = {}
    retried: list[str] = []
    done = count(1)

    def write(number: int) -> None:
        client = members[number].at(doomed if number % 2 else survivor)
        for step in range(writes):
            text = f"Writer {number} found in step {step} that the ledger's export holds its lock until the batch ends."
            request = {"text": text, "request_id": str(uuid4())}
            try:
                answers[text] = client.remember(_KEY, **request)
            except httpx.TransportError:
                retried.append(text)
                client = client.at(survivor)
                answers[text] = client.remember(_KEY, **request)
            if number % 2 and next(done) == writers * writes // 4:
                doomed.kill()

    with ThreadPoolExecutor(writers + 2) as pool:
        watchers = [pool.submit(_watch, team, *servers) for servers in ([survivor], [doomed, survivor])]
        try:
            list(pool.map(write, range(writers)))
        finally:
            team.attach(_LAST)
        seen = [watcher.result() for watcher in watchers]
    stored, cursors = _stored(team), list(range(1, team.whoami()["cursor"] + 1))
    told = {(answer["memory"]["id"], text) for text, answer in answers.items()}
    return Outcome(
        acknowledged=len(answers),
        retried=len(retried),
        replayed=sum(answer["replayed"] for answer in answers.values()),
        lost=len(told.difference(stored)),
        doubled=len(stored) - len({text for _, text in stored}),
        unseen=sum(len(told - {_pair(each["memory"]) for each in events if each["memory"]}) for events in seen),
        in_order=all([each["cursor"] for each in events] == cursors for events in seen),
    )


def _watch(team: Client, *servers: Server) -> list[Any]:
    events: list[Any] = []
    for server in servers:
        resume = {"Last-Event-ID": str(events[-1]["cursor"] if events else 0)}
        with suppress(httpx.TransportError), team.at(server).watching(resume) as messages:
            for event, _, data in messages:
                events += [data] if event == "change" else []
                if data.get("initiative") == _LAST:
                    return events
    return events


def _stored(team: Client) -> list[tuple[int, str]]:
    pages = [team.memories(_KEY)]
    while pages[-1]["next"]:
        pages.append(team.memories(_KEY, before=pages[-1]["next"]))
    return [_pair(memory) for page in pages for memory in page["memories"]]


def _pair(memory: Any) -> tuple[int, str]:
    return memory["id"], memory["text"]
