"""Merges two machines' versions of a text file, so that its front matter or its TOML still parses."""

import re
import tomllib
from collections.abc import Callable

from engineer_brain.core.storage.files import split_lines
from engineer_brain.core.text.front_matter import FrontMatterError, parse_document
from engineer_brain.notes.remote.line_merge import CONFLICT_START, merge_lines

Lines = list[str]
Merge = Callable[[Lines | None, Lines, Lines], Lines]

_CONFLICT_COMMENT = "# conflict: the other machine wrote\n"
_YAML_FIELD = re.compile(r"([^\s#:-][^:]*):(?:\s|$)")
_TOML_FIELD = re.compile(r"""\s*["']?([\w.-]+)["']?\s*=""")
_TOML_TABLE = re.compile(r"""\s*\[\s*["']?(.+?)["']?\s*\]\s*(?:#.*)?$""")
_DATE_FIELD = re.compile(r"""(created|updated): ["']?(\d{4}-\d\d-\d\d\S*)\s*""")


def merge_markdown(base: str | None, local: str, remote: str) -> str | None:
    """Return the text merged field by field and then line by line, or None if its front matter would not parse."""
    base_fields, base_body = (None, None) if base is None else _split_front_matter(base)
    local_fields, local_body = _split_front_matter(local)
    remote_fields, remote_body = _split_front_matter(remote)
    fields = _merge_by_key(_YAML_FIELD, _merge_field, base_fields, local_fields, remote_fields)
    body = merge_lines(base_body, local_body, remote_body)
    if not fields:
        return "".join(body)
    merged = "".join(["---\n", *fields, "---\n", *body])
    try:
        parse_document(merged)
    except FrontMatterError:
        return None
    return merged


def merge_toml(base: str | None, local: str, remote: str) -> str | None:
    """Return the text merged table by table and key by key, or None if that is not valid TOML."""

    def merge_table(base: Lines | None, local: Lines, remote: Lines) -> Lines:
        return _merge_by_key(_TOML_FIELD, _merge_field, base, local, remote)

    base_lines = None if base is None else _lines(base)
    merged = "".join(_merge_by_key(_TOML_TABLE, merge_table, base_lines, _lines(local), _lines(remote)))
    try:
        tomllib.loads(merged)
    except (ValueError, RecursionError):
        return None
    return merged


def conflict_lines(text: str) -> list[int]:
    """Return the number of each line at which a conflict is marked."""
    starts = (CONFLICT_START, _CONFLICT_COMMENT)
    return [number for number, line in enumerate(split_lines(text), 1) if line in starts]


def _lines(text: str) -> Lines:
    """Return the lines, the last with an end too, so that adding after it is no edit of it."""
    return [line.removesuffix("\n") + "\n" for line in split_lines(text)]


def _split_front_matter(text: str) -> tuple[Lines, Lines]:
    """Return the lines between the front matter's rules, and the rest. Broken front matter counts as the rest."""
    lines = _lines(text)
    try:
        head_length = parse_document(text).body_line - 1
    except FrontMatterError:
        head_length = 0
    if head_length == 0:
        return [], lines
    head = _lines("".join(lines[:head_length]).lstrip())
    return head[1:-1], lines[head_length:]


def _merge_by_key(start: re.Pattern[str], merge: Merge, base: Lines | None, local: Lines, remote: Lines) -> Lines:
    """Merge the parts that `start` begins and names. `merge` settles one that both sides changed."""
    base_parts = _parts(start, base or [])
    local_parts = _parts(start, local)
    remote_parts = _parts(start, remote)
    merged: Lines = []
    for key in remote_parts | local_parts:
        was = base_parts.get(key)
        ours = local_parts.get(key, [])
        theirs = remote_parts.get(key, [])
        if _says_the_same(ours, was):
            merged += theirs
        elif _says_the_same(theirs, was) or _says_the_same(ours, theirs):
            merged += ours
        elif ours and theirs:
            merged += merge(was, ours, theirs)
        else:
            merged += ours or theirs  # an edit outlives a deletion
    return merged


def _parts(start: re.Pattern[str], lines: Lines) -> dict[str, Lines]:
    """Return the lines under each key. Those before the first have the key ""."""
    current: Lines = []
    parts = {"": current}
    for line in lines:
        found = start.match(line)
        if found and found[1] not in parts:
            current = parts[found[1]] = []
        current.append(line)
    return parts


def _says_the_same(one: Lines, other: Lines | None) -> bool:
    """Return whether two parts differ at most in the empty lines after them."""
    return "".join(one).rstrip() == "".join(other or []).rstrip()


def _merge_field(base: Lines | None, local: Lines, remote: Lines) -> Lines:
    """Return a field that both sides changed. In a conflict this machine's value holds, and the other is a comment."""
    local_date = _DATE_FIELD.fullmatch("".join(local))
    remote_date = _DATE_FIELD.fullmatch("".join(remote))
    if local_date and remote_date:
        earlier, later = (local, remote) if local_date[2] < remote_date[2] else (remote, local)
        return later if local_date[1] == "updated" else earlier
    merged = merge_lines(base, local, remote)
    if CONFLICT_START not in merged:
        return merged
    commented = [f"# {line}" for line in remote if line.strip()]
    if set(commented) <= set(local):  # a killed pull has been here
        return local
    written = _lines("".join(local).rstrip())
    return [*written, _CONFLICT_COMMENT, *commented, *local[len(written) :]]
