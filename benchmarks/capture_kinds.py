"""How often `capture` guesses the kind that was meant.

Run it with the project's Python:  .venv/bin/python benchmarks/capture_kinds.py
"""

import argparse
from collections import Counter
from pathlib import Path

from engineer_brain.notes.inbox.kinds import infer_kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    own = Path(__file__).with_suffix(".tsv")
    parser.add_argument("file", nargs="?", type=Path, default=own, help="a kind, a tab and a sentence on each line")
    file = parser.parse_args().file
    rows = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines() if line[:1] != "#"]
    pairs = Counter((meant, str(infer_kind(sentence))) for meant, sentence in rows)
    meant = Counter(kind for kind, _ in pairs.elements())
    guessed = Counter(kind for _, kind in pairs.elements())
    print(f"{'kind':10}{'meant':>7}{'guessed':>9}{'right':>7}")
    for kind in sorted(meant):
        print(f"{kind:10}{meant[kind]:7}{guessed[kind]:9}{pairs[kind, kind]:7}")
    right = sum(pairs[kind, kind] for kind in meant)
    misled = sum(count for (kind, guess), count in pairs.items() if guess not in (kind, "thought"))
    print(f"{right} of {len(rows)} right, {misled} given a wrong kind, {len(rows) - right - misled} left as thoughts")


if __name__ == "__main__":
    main()
