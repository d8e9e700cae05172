"""What templates may read: the values that each one is given, their fields, and the functions and filters.

Records are listed under their classes' names, but compared by where a template finds them, so a class may be renamed.
"""

import inspect
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import get_args, get_type_hints

from engineer_brain.cli.framework.output import Output
from engineer_brain.core.templates import TEMPLATE_FUNCTIONS, Templates, sandbox


class TemplateFields:
    """Notes what the templates are given from now on. Commands render their text even when they print JSON."""

    def __init__(self, monkeypatch):
        self._given = defaultdict(set)
        self._thread = threading.current_thread()
        render, phrase, present = Templates.render, Templates.phrase, Output.present

        def note_render(templates, template, /, **values):
            for name, value in values.items():
                self._note(f"{template}: {name}", value)
            return render(templates, template, **values)

        def note_phrase(templates, template, macro, /, *args):
            for position, value in enumerate(args, 1):
                self._note(f"{template}: argument {position} of {macro}", value)
            return phrase(templates, template, macro, *args)

        def render_too(output, document, text):
            text()
            return present(output, document, text)

        monkeypatch.setattr(Templates, "render", note_render)
        monkeypatch.setattr(Templates, "phrase", note_phrase)
        monkeypatch.setattr(Output, "present", render_too)

    def _note(self, name, value):
        """Note a value, but none of another thread: a server's warm-up may not get far before it is stopped."""
        if threading.current_thread() is self._thread:
            self._given[name] |= _classes_of(value)

    def listed(self):
        """Return `given`, from each value's name to its records, and `records`, from each one's fields to theirs."""
        given = dict(self._given)
        for name in sandbox().filters:
            given[f"filter {name}"] = set()
        for name, function in TEMPLATE_FUNCTIONS.items():
            given[f"function {name}"] = _classes_in(_hints(function).get("return"))
        records = {}
        waiting = set().union(*given.values())
        while waiting:
            record = waiting.pop()
            members = _members(record)
            records[_name(record)] = _by_name(members)
            waiting |= {inner for inner in set().union(*members.values()) if _name(inner) not in records}
        return {"given": _by_name(given), "records": dict(sorted(records.items()))}


def lost_fields(pinned, today):
    """Return the paths that a template could read in the pinned release, and cannot today."""
    lost, compared = [], set()
    waiting = [("", pinned["given"], today["given"])]
    while waiting:
        path, old, new = waiting.pop()
        lost += [f"{path}{name}" for name in old if name not in new]
        for name in old.keys() & new.keys():
            kinds = (tuple(old[name]), tuple(new[name]))
            if kinds not in compared:
                compared.add(kinds)
                waiting.append((f"{path}{name}.", _all_fields(pinned, old[name]), _all_fields(today, new[name])))
    return sorted(lost)


def _all_fields(listed, records):
    found = defaultdict(set)
    for record in records:
        for name, inner in listed["records"][record].items():
            found[name].update(inner)
    return {name: sorted(inner) for name, inner in found.items()}


def _members(record):
    """Return the public fields and properties of a class, each with the records that it may hold."""
    hints = _hints(record)
    if is_dataclass(record):
        names = [field.name for field in fields(record)]
    else:
        names = getattr(record, "_fields", None) or getattr(record, "__pydantic_fields__", ())
    members = {name: hints.get(name) for name in names}
    for name, member in inspect.getmembers_static(record):
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            if _is_ours(getter):
                members[name] = _hints(getter).get("return")
    return {name: _classes_in(hint) for name, hint in members.items() if not name.startswith("_")}


def _hints(owner):
    with suppress(NameError):  # a type that is imported only for checking
        return get_type_hints(owner)
    return {}


def _classes_in(hint):
    found = {hint} if inspect.isclass(hint) and _is_ours(hint) else set()
    return found.union(*map(_classes_in, get_args(hint)))


def _classes_of(value):
    if _is_ours(type(value)):
        return {type(value)}
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return set().union(*map(_classes_of, value))
    return set()


def _is_ours(definition):
    return getattr(definition, "__module__", "").startswith("engineer_brain.")


def _name(record):
    return f"{record.__module__.removeprefix('engineer_brain.')}.{record.__name__}"


def _by_name(members):
    return {name: sorted(map(_name, records)) for name, records in sorted(members.items())}
