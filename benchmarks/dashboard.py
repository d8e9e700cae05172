"""How soon the dashboard shows each part of 50 repositories of 2,000 commits, in Chromium. For Linux and macOS.

Run it with the project's Python:  .venv/bin/python benchmarks/dashboard.py --folder FOLDER
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import chromium, dashboard
from playwright.sync_api import Page
from workspaces import ADDRESS, workspace

TARGET_SECONDS = 1.0
_FIRST_VIEW = "the standup, from starting the command"


def shown(page: Page, selector: str) -> float:
    """The moment of the first frame that has it. Playwright's own waits back off to half a second."""
    script = """selector => new Promise(done => {
        const look = () => document.querySelector(selector) ? done() : requestAnimationFrame(look);
        look();
    })"""
    page.evaluate(script, selector)
    return time.perf_counter()


def run_verb(verb: str, root: Path, env: dict[str, str]) -> None:
    words = [sys.executable, "-m", "engineer_brain", verb, "--workspace", str(root), "--author", ADDRESS, "--quiet"]
    subprocess.run(words, env=env, check=True, stdout=subprocess.DEVNULL)


def one_visit(page: Page, root: Path, env: dict[str, str]) -> dict[str, float]:
    started = time.perf_counter()
    with dashboard("--workspace", root, "--author", ADDRESS, env=env) as address:
        opened = time.perf_counter()
        page.goto(address, wait_until="commit")
        frame, standup, charts = (shown(page, each) for each in ("h1", ".standup .prose li", ".calendar"))
        times = {
            "the page's frame, from starting the command": frame - started,
            _FIRST_VIEW: standup - started,
            "the standup, from opening the address": standup - opened,
            "the charts, from starting the command": charts - started,
        }
        for label, target, result in (
            ("Expertise, from the click", "a[href='#/expertise']", "button.claim"),
            ("evidence, from the click", "button.claim", ".commits li"),
            ("Review, from the click", "a[href='#/review']", ".sheet"),
        ):
            clicked = time.perf_counter()
            page.dispatch_event(target, "click")
            times[label] = shown(page, result) - clicked
    started = time.perf_counter()
    run_verb("sync", root, env)
    return times | {"for comparison, the whole of `sync`": time.perf_counter() - started}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keep the workspace here for the day's later runs")
    parser.add_argument("--rounds", type=int, default=7, help="timed starts, after one that is not (default: 7)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        root = workspace((options.folder or Path(home)).resolve(), 50, 2_000)
        env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        run_verb("update", root, env)  # as in a user's workspace, which keeps an index
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Chromium {browser.version}")
        print(f"Load before: {os.getloadavg()[0]:.1f}. Medians of {options.rounds}, with the fastest and slowest run")
        page = browser.new_page()
        rounds = [one_visit(page, root, env) for _ in range(options.rounds + 1)][1:]
    for label in rounds[0]:
        taken = [times[label] for times in rounds]
        print(f"  {label:<46}{statistics.median(taken):6.2f} s   ({min(taken):.2f} to {max(taken):.2f})")
    met = statistics.median(times[_FIRST_VIEW] for times in rounds) <= TARGET_SECONDS
    print(f"{'met' if met else 'MISSED'}: {_FIRST_VIEW} in at most {TARGET_SECONDS} s")


if __name__ == "__main__":
    main()
