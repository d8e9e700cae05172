"""What `scripts/pin_release.py` saved: a folder for each release, which never changes afterwards."""

import json
from pathlib import Path

_HERE = Path(__file__).parent
RELEASES = sorted(file.parent.name for file in _HERE.glob("*/surface.json"))


def has_pinned(release, name):
    return (_HERE / release / f"{name}.json").exists()


def copied_templates(release):
    return _HERE / f"templates-{release}"


def pinned(release, name):
    return json.loads((_HERE / release / f"{name}.json").read_text(encoding="utf-8"))
