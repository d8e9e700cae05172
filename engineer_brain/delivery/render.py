"""The text of an assistant's file: the wording from templates/assistant/, in a wrapper from adapters/."""

import json
import os
import shutil
import sys
import sysconfig
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from engineer_brain.core.digest import Digest, DigestLine
from engineer_brain.core.templates import Templates, data_folder, sandbox
from engineer_brain.core.text import shell_word, shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.editors import SIGNATURE
from engineer_brain.delivery.inert import code_span, inert
from engineer_brain.delivery.manifest import Target

PROFILE = "profile"
BYTES_PER_TOKEN = 4
_LONGEST_LINE = 400


def launcher() -> list[str]:
    """How to start this installation from anywhere, whatever the PATH."""
    script = os.path.join(sysconfig.get_path("scripts"), "engineer-brain")  # noqa: PTH118
    # -P keeps the assistant's current folder, which may be anyone's clone, off the import path.
    return [script] if shutil.which(script) else [sys.executable, "-P", "-m", "engineer_brain"]


class Renderer:
    def __init__(self, workspace: Workspace, templates: Templates, digest: Digest) -> None:
        self._templates, self._digest = templates, digest
        self._adapters = sandbox(data_folder("adapters"))
        self._adapters.filters.update(quoted=json.dumps, shell=shell_word)
        command = " ".join(map(shell_word, [*launcher(), "VERB", "--workspace", workspace.root]))
        self._locations = {"brain": code_span(str(workspace.brain)), "command": code_span(command)}

    def expand(self, source: str, **values: object) -> str:
        """A value from a manifest."""
        return self._adapters.from_string(source).render(values) if source else ""

    def body(self, part: str, target: Target, room: int | None = None) -> str | None:
        """The part's text in at most `room` characters, or None where even its essentials need more."""
        if not target.adapter:
            return ""
        text = self._profile(target, room) if part == PROFILE else self._wrapped(part, target)
        return text if room is None or len(text) <= room else None

    def _profile(self, target: Target, room: int | None) -> str:
        """Drops the least useful lines until it fits. Those of rank 0 always stay."""
        lines = self._digest.lines
        by_use = sorted(range(len(lines)), key=lambda index: lines[index].rank)

        def keeping(count: int) -> str:
            return self._wrapped(PROFILE, target, **self._facts([lines[index] for index in sorted(by_use[:count])]))

        def too_long(count: int) -> bool:
            text = keeping(count)
            over_budget = len(text.encode("utf-8", "replace")) > target.max_tokens * BYTES_PER_TOKEN
            return over_budget or (room is not None and len(text) > room)

        essential = sum(line.rank == 0 for line in lines)
        return keeping(essential + bisect_left(range(essential + 1, len(lines) + 1), True, key=too_long))

    def _facts(self, lines: Sequence[DigestLine]) -> dict[str, object]:
        sections = [
            (_safe(heading), [_safe(line.text) for line in group])
            for heading, group in groupby(lines, key=lambda line: line.section)
        ]
        return {"name": _safe(self._digest.name), "updated": _safe(self._digest.updated), "sections": sections}

    def _wrapped(self, part: str, target: Target, **facts: object) -> str:
        return self._adapters.get_template(target.adapter).render(
            name="engineer-brain",
            description=self._templates.phrase("assistant/descriptions.j2", part),
            text=self._templates.render(f"assistant/{part}.md.j2", **self._locations, **facts).strip("\n"),
            signature=SIGNATURE,
        )


def _safe(text: str) -> str:
    return shorten(inert(text), _LONGEST_LINE)
