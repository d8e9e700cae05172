"""Reads Claude Code's prompts from `projects/FOLDER/SESSION.jsonl`.

Subagents' transcripts lie deeper, and are not read.
"""

import re
from pathlib import Path
from typing import Any

from engineer_brain.core.records.transcripts import Prompt, Transcripts
from engineer_brain.sources.usage.reading import (
    TranscriptSearch,
    assistant_home,
    epoch_seconds,
    json_lines,
    recent_files,
    skip_unreadable,
    text_at,
    value_at,
)

_NOT_TYPED_FLAGS = ("isMeta", "isSidechain", "isCompactSummary")
_NO_PROMPT = re.compile(
    r"\s*(<(command-|local-command-|bash-|task-notification|teammate-message)|\[Request interrupted by user)"
)


def read(search: TranscriptSearch, found: Transcripts) -> None:
    projects = assistant_home("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"
    seen_ids: set[str] = set()  # a resumed or forked session repeats the earlier one's lines
    for path in recent_files(projects, (".jsonl",), 1, search.start, found):
        with skip_unreadable(path, found):
            _add_prompts(path, seen_ids, found)


def _add_prompts(path: Path, seen_ids: set[str], found: Transcripts) -> None:
    with path.open("rb") as file:
        for record in json_lines(filter(_may_be_prompt, file), path, found):
            if not _is_prompt(record):
                continue
            prompt_id = text_at(record, "attachment", "source_uuid") or text_at(record, "uuid")
            if prompt_id in seen_ids:
                continue
            if prompt_id:
                seen_ids.add(prompt_id)
            with skip_unreadable(path, found):
                at = epoch_seconds(record.get("timestamp"))
                found.prompts.append(Prompt(path.stem, at, text_at(record, "cwd")))


def _may_be_prompt(line: bytes) -> bool:
    """Return whether a line is worth parsing. Tools' results, which are most of a transcript, are not.

    Inside a message's text, these quotes are escaped.
    """
    return b'"queued_command"' in line or (b'"user"' in line and b'"tool_use_id"' not in line)


def _is_prompt(record: Any) -> bool:
    """Return whether a record is a prompt that the user typed."""
    if value_at(record, "attachment", "type") == "queued_command":  # typed while the assistant was working
        origin = value_at(record, "attachment", "origin", "kind")
        content = value_at(record, "attachment", "prompt")
    elif value_at(record, "type") == "user":
        origin = value_at(record, "origin", "kind")
        content = value_at(record, "message", "content")
    else:
        return False
    if not content or origin not in (None, "human") or any(record.get(flag) for flag in _NOT_TYPED_FLAGS):
        return False
    if origin is None and record.get("promptSource") == "sdk":  # a script. The desktop app's prompts have an origin
        return False
    text = text_at(content) or text_at(content, 0, "text") or ""
    return not _NO_PROMPT.match(text)
