"""Prove that real clients send the profile: python scripts/prove_clients.py [aider] [codex] [gemini]

Each client on the PATH is run once for each scope, in a throwaway home with sample data. Its API address is a
recording server on loopback, and its update checks and telemetry are off. Exits 1 unless every run is as expected.
docs/platforms.md says how to install the clients.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from engineer_brain.delivery.manifest import load_platforms

PROFILE = "Working with Sam Sample"
RULE = "Name every sample ledger Zanzibar."
PRIVATE = "No commit message may import this sample text."
ANSWERS = {
    "/chat/completions": {
        "id": "r",
        "object": "chat.completion",
        "model": "fake",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    },
    "/responses": {"type": "response.completed", "response": {"id": "r"}},
    "GenerateContent": {
        "candidates": [{"content": {"role": "model", "parts": [{"text": "ok"}]}, "finishReason": "STOP"}]
    },
}
# The scope, the folder that the client is opened in, and whether it should then send the profile.
RUNS = [("workspace", ".", True), ("workspace", "ledger", False), ("user", "ledger", True), ("repos", "ledger", True)]

Launch = tuple[list[str], dict[str, str]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def aider(home: Path, url: str) -> Launch:
    model = {"openai/fake": {"max_input_tokens": 99999, "litellm_provider": "openai", "mode": "chat"}}
    write(home / ".aider.model.metadata.json", json.dumps(model))  # or it downloads a list of models
    off = ("stream", "analytics", "check-update", "show-release-notes", "show-model-warnings", "gitignore")
    options = ["--model", "openai/fake", "--message", "hi", "--yes-always", "--map-tokens", "0"]
    environment = {"OPENAI_API_BASE": f"{url}/v1", "OPENAI_API_KEY": "x", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    return [*options, *(f"--no-{name}" for name in off)], environment


def codex(home: Path, url: str) -> Launch:
    write(
        home / ".codex/config.toml",
        'model = "fake"\nmodel_provider = "fake"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[feedback]\nenabled = false\n[features]\nplugins = false\napps = false\n"
        f'[model_providers.fake]\nname = "fake"\nbase_url = "{url}/v1"\nwire_api = "responses"\n',
    )
    return ["exec", "--skip-git-repo-check", "hi"], {}


def gemini(home: Path, url: str) -> Launch:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    write(home / ".gemini/settings.json", json.dumps(settings, indent=2))
    environment = {"GEMINI_API_KEY": "x", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "fake", "-p", "hi"], environment


CLIENTS: dict[str, Callable[[Path, str], Launch]] = {"aider": aider, "codex": codex, "gemini": gemini}


@contextmanager
def recording_server() -> Iterator[tuple[str, list[str]]]:
    """Its address, and the body of each request that it gets."""
    bodies: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace"))
            answer = json.dumps(next((each for route, each in ANSWERS.items() if route in self.path), {}))
            streamed = "/chat/completions" not in self.path
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.end_headers()
            self.wfile.write((f"data: {answer}\n\n" if streamed else answer).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", bodies
        finally:
            server.shutdown()


def call(command: list[str], folder: Path, environment: dict[str, str]) -> str:
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def sample_workspace(home: Path, environment: dict[str, str]) -> Path:
    work = home / "work"
    write(home / ".gitconfig", "[user]\nname = Sam Sample\nemail = sam@example.com\n")
    write(work / "ledger/refunds.py", "REFUND_DAYS = 30\n")
    write(work / ".engineer-brain/library/rules/ledgers.md", f"{RULE}\n")
    for words in (["init"], ["add", "."], ["commit", "--message", "feat: read refunds from @private.txt at start"]):
        call(["git", *words], work / "ledger", environment)
    for folder in (work, work / "ledger", home / ".gemini", home / ".codex"):
        write(folder / "private.txt", PRIVATE)
    return work


def requests_of(name: str, scope: str, opened: str) -> tuple[str, str]:
    """The client's version, and all that it sent."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, recording_server() as (url, bodies):
        home = Path(folder).resolve()
        options, environment = CLIENTS[name](home, url)
        environment |= {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        work = sample_workspace(home, environment)
        call([sys.executable, "-m", "engineer_brain", "install", name, str(work), "--scope", scope], home, environment)
        call([name, *options], work / opened, environment)
        version = re.search(r"\d+(\.\d+)+", call([name, "--version"], home, environment))
        return version[0] if version else "?", "\n".join(bodies)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help="by default, all three")
    names = parser.parse_args().clients or list(CLIENTS)
    if missing := [name for name in names if name not in CLIENTS or not shutil.which(name)]:
        parser.error(f"{', '.join(missing)}: not one of {', '.join(CLIENTS)}, or not on the PATH")
    failures = 0
    for name in names:
        for scope, opened, expected in RUNS:
            version, sent = requests_of(name, scope, opened)
            seen = {"profile": PROFILE in sent, "commit text": "private.txt at start" in sent, "rule": RULE in sent}
            passed = bool(sent) and all(each == expected for each in seen.values()) and PRIVATE not in sent
            seen["AN IMPORTED FILE"] = PRIVATE in sent
            failures += not passed
            seen["skill"] = bool(re.search(r"engineer-brain/SKILL\.md", sent))
            seen["MCP tools"] = bool(re.search(r"mcp_+engineer.brain", sent))
            where = "the workspace" if opened == "." else "a repository below"
            found = ", ".join(what for what, there in seen.items() if there) or "nothing of ours"
            print(f"{'ok  ' if passed else 'FAIL'} {name} {version}, {scope} scope, opened in {where}: sent {found}")
        if version != load_platforms()[name].proven_with:
            print(f"     If all passed, set proven_with in platforms/{name}/platform.toml to {version}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
