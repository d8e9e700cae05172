"""What `scripts/pin_release.py` saved: a folder for each release, which never changes afterwards."""

import json
from pathlib import Path

_HERE = Path(__file__).parent
RELEASES = sorted(file.parent.name for file in _HERE.glob("*/surface.json"))


def pinned(release, name):
    return json.loads((_HERE / release / f"{name}.json").read_text(encoding="utf-8"))
