from datetime import datetime

import pytest

from engineer_brain.delivery import pieces
from engineer_brain.operations.schedule import manage, running
from engineer_brain.scheduling import health
from tests.scheduling.stand_ins import StandInSchedulers


@pytest.fixture
def schedulers(box):
    return StandInSchedulers(box)


@pytest.fixture
def clock(monkeypatch):
    """Sets the time. It starts on Wednesday 17 June 2026 at 07:00."""

    class Clock(datetime):
        @classmethod
        def now(cls):
            return cls.moment

    def set_time(text):
        Clock.moment = datetime.fromisoformat(f"2026-{text}")

    for module in (manage, running, health):
        monkeypatch.setattr(module, "datetime", Clock)
    monkeypatch.setattr(running, "sleep", lambda seconds: None)
    set_time("06-17T07:00")
    return set_time


@pytest.fixture
def program(box, monkeypatch):
    """A script that jobs call in our place, at an awkward path. It prints its arguments."""
    script = box.root / """it's "my" $HOME 100% \\%h <&> é""" / "program"
    script.parent.mkdir()
    script.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    script.chmod(0o755)
    monkeypatch.setattr(pieces, "launch_command", lambda: [str(script)])
    return script
