"""Two replicas of the team server: what a kill loses or doubles, and how soon a watcher on the other one is told.

Run it with the project's Python:  .venv/bin/python benchmarks/team_replicas.py [--engine E] [--writes N]
It exits with 1 if a memory was lost, doubled or not seen.
"""

import argparse
import os
import random
import statistics
import sys
import time
from contextlib import ExitStack

from engineer_brain.search.embedder import SWITCH
from tests.team.failover import write_through_a_kill
from tests.team.support import ENGINES, Client, Server, scratch_database

WRITERS, PUSHES = 20, 200


def push_times(writer: Client, watcher: Client) -> list[float]:
    """In milliseconds, from before the request is sent."""
    dice, took = random.Random(0), []
    with watcher.watching(initiative="PUSH-1") as messages:
        texts = (data["memory"]["text"] for event, _, data in messages if event == "change" and data["memory"])
        for number in range(PUSHES):
            time.sleep(dice.random() / 5)  # out of step with the server's polling
            start = time.perf_counter()
            writer.remember("PUSH-1", text=f"News {number}")
            if next(texts) != f"News {number}":
                sys.exit(f"The watcher missed memory {number}.")
            took.append((time.perf_counter() - start) * 1000)
    return took


def measure(engine: str, writes: int) -> bool:
    with ExitStack() as stack:
        database = scratch_database(engine, stack)
        doomed, survivor = (Server(database, 0, **{SWITCH: "0"}) for _ in range(2))
        stack.callback(doomed.kill)
        stack.callback(survivor.kill)
        team = Client(doomed.url).new_team()
        took = push_times(team, team.at(survivor))
        print(f"{engine}, at a load average of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        print(
            f"  {PUSHES} remembers to a watcher on the other replica: median {statistics.median(took):.0f} ms,"
            f" p95 {statistics.quantiles(took, n=20)[-1]:.0f} ms, most {max(took):.0f} ms"
        )
        start = time.perf_counter()
        found = write_through_a_kill(doomed, survivor, WRITERS, writes)
        print(f"  {WRITERS} writers, {found.acknowledged / (time.perf_counter() - start):.0f} writes a second: {found}")
        return found.is_sound and found.acknowledged == WRITERS * writes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=ENGINES, action="append")
    parser.add_argument("--writes", type=int, default=100, help="of each writer")
    options = parser.parse_args()
    sound = [measure(engine, options.writes) for engine in options.engine or ENGINES]
    sys.exit(0 if all(sound) else 1)


if __name__ == "__main__":
    main()
