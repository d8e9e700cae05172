"""Edits the items of a JSON list by splicing, as `json_text` does the members of a table."""

import json

from engineer_brain.delivery.settings_files.common import KeyPath, error_at
from engineer_brain.delivery.settings_files.json_layout import JsonLayout, JsonMember, JsonObject
from engineer_brain.delivery.settings_files.json_text import add_member, indent_unit_of, remove_member

_NO_KEY = "\0engineer-brain"


class ListLayout(JsonLayout):
    """A JSON text whose lists can be read and edited. A list is a `JsonObject` whose members have no keys."""

    def list_at(self, path: KeyPath) -> JsonObject | None:
        """Return the list at `path`, or None where there is nothing. Raises `ValueError` for any other value."""
        steps = self.follow(path)
        member = steps[-1][1] if steps else None
        if member is None:
            return None
        if not isinstance(member.value, list):
            raise error_at(self.text, member.start, f"'{'.'.join(path)}' is not a list")
        return self._read_list(member.value_start)

    def member_of(self, item: JsonMember, key: str) -> JsonMember | None:
        """Return what an item holds under `key`, if the item is a table that has it."""
        if not isinstance(item.value, dict):
            return None
        members = {member.key: member for member in self._read_object(item.value_start).members}
        return members.get(key)

    def list_of(self, item: JsonMember, key: str) -> JsonObject | None:
        """Return the list that an item holds under `key`, if it holds one."""
        member = self.member_of(item, key)
        if member and isinstance(member.value, list):
            return self._read_list(member.value_start)
        return None

    def appended(self, items: JsonObject, value: object) -> str:
        """Return the text with `value` as the list's last item. `removed` undoes that byte for byte."""
        root = self._read_object(self._skip_space(0))
        text = add_member(self.text, items, _NO_KEY, value, indent_unit_of(self.text, root))
        return text.replace(f"{json.dumps(_NO_KEY)}: ", "")

    def removed(self, items: JsonObject, item: JsonMember) -> str:
        """Return the text without one item of the list."""
        return remove_member(self.text, items, item)

    def _read_list(self, start: int) -> JsonObject:
        """Return the list whose opening bracket stands at `start`."""
        decoder = json.JSONDecoder()
        items = []
        offset = self._skip_space(start + 1)
        while self.text[offset] != "]":
            value, end = decoder.raw_decode(self._strict, offset)
            following = self._skip_space(end)
            comma = following if self.text[following] == "," else None
            items.append(JsonMember("", value, offset, offset, end, comma))
            offset = following if comma is None else self._skip_space(comma + 1)
        return JsonObject(start, offset + 1, items)
