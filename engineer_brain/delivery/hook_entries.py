"""Edits our hooks in an assistant's JSON settings, among the user's own. A hook is known by its command."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import ClassVar, NamedTuple

from engineer_brain.core.storage.files import TextFile
from engineer_brain.delivery.hooks import HOOK_FORMATS, HookFormat
from engineer_brain.delivery.records import DesiredContent, FileRegion, Memo, UneditableError
from engineer_brain.delivery.settings_files import json_text
from engineer_brain.delivery.settings_files.json_layout import JsonMember, JsonObject
from engineer_brain.delivery.settings_files.json_lists import ListLayout

HOOKS_EDIT = "hooks"
_TABLE = "hooks"
_VERSION = "version"


@dataclass
class _HooksMemo:
    commands: dict[str, str] = field(default_factory=dict)
    """Event -> the command that we wrote."""
    added: list[str] = field(default_factory=list)
    """The keys that the file lacked: `version`, `hooks` and events."""


class _FoundHook(NamedTuple):
    command: JsonMember
    items: JsonObject
    item: JsonMember
    """What to take out of `items` to remove the hook: its group, unless that holds others."""


class HookEntries:
    """The hooks of the assistant that `key` names. The desired body is a JSON table of commands by event.

    Only the command is ours to refresh, so a timeout or a matcher that the user gives a hook stays.
    """

    memo_shape: ClassVar[type] = _HooksMemo

    def read(self, data: bytes, region: FileRegion) -> None:
        return None

    def apply(self, data: bytes, content: DesiredContent, memo: Memo) -> tuple[bytes, Memo]:
        region = content.region
        hook_format = HOOK_FORMATS[region.key]
        known = _HooksMemo(**memo)
        file = TextFile.decode(data, region.path)
        text = file.text
        commands = json.loads(content.body)
        with _refusing_invalid(region):
            missing = _missing_keys(text, hook_format, list(commands))
            if _VERSION in missing:
                text = json_text.set_entry(text, (_VERSION,), 1)
            for event, command in commands.items():
                text = _with_hook(text, hook_format, event, command, known.commands.get(event, command))
        added = sorted({*known.added, *missing})
        return data if text == file.text else file.encode(text), asdict(_HooksMemo(commands, added))

    def revert(self, data: bytes, region: FileRegion, memo: Memo) -> bytes:
        known = _HooksMemo(**memo)
        file = TextFile.decode(data, region.path)
        text = file.text
        with _refusing_invalid(region):
            for event, command in known.commands.items():
                text = _without_hook(text, event, command)
                if event in known.added and json_text.get_value(text, (_TABLE, event)) == []:
                    text = json_text.remove_entry(text, (_TABLE, event), prune=int(_TABLE in known.added))
            has_later_hooks = _TABLE in known.added and json_text.get_value(text, (_TABLE,))
            if _VERSION in known.added and not has_later_hooks:
                text = json_text.remove_entry(text, (_VERSION,), prune=0)
        return data if text == file.text else file.encode(text)


def _missing_keys(text: str, hook_format: HookFormat, events: list[str]) -> list[str]:
    """Return the keys that our hooks need, and that the file lacks."""
    paths: list[tuple[str, ...]] = [(_TABLE, event) for event in events]
    paths.append((_TABLE,))
    if hook_format.is_flat:
        paths.append((_VERSION,))
    return [path[-1] for path in paths if json_text.get_value(text, path) is None]


def _with_hook(text: str, hook_format: HookFormat, event: str, command: str, earlier_command: str) -> str:
    """Return `text` with a hook that runs `command`, in the place of our earlier one if that is there."""
    layout = ListLayout(text)
    if _find_hook(layout, event, command):
        return text
    if found := _find_hook(layout, event, earlier_command):
        return text[: found.command.value_start] + json.dumps(command) + text[found.command.end :]
    if items := layout.list_at((_TABLE, event)):
        return layout.appended(items, hook_format.entry(command))
    return json_text.set_entry(text, (_TABLE, event), [hook_format.entry(command)])


def _without_hook(text: str, event: str, command: str) -> str:
    layout = ListLayout(text)
    found = _find_hook(layout, event, command)
    return layout.removed(found.items, found.item) if found else text


def _find_hook(layout: ListLayout, event: str, command: str) -> _FoundHook | None:
    """Return the event's hook that runs `command`, whether it stands alone or in a group."""
    entries = layout.list_at((_TABLE, event))
    if not entries:
        return None
    for entry in entries.members:
        group = layout.list_of(entry, "hooks")
        for hook in group.members if group else [entry]:
            member = layout.member_of(hook, "command")
            if not member or member.value != command:
                continue
            if group and len(group.members) > 1:
                return _FoundHook(member, group, hook)
            return _FoundHook(member, entries, entry)
    return None


@contextmanager
def _refusing_invalid(region: FileRegion) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        message = f"The hooks in {region.path} cannot be edited: {str(error).rstrip('.')}."
        raise UneditableError(message, "Mend it, then run the command again.") from error
