"""A program written against any pinned release keeps working: additions pass, and removals or new types fail."""

from collections import defaultdict

import pytest

from engineer_brain import __version__
from tests.release.pinned import RELEASES, has_pinned, pinned
from tests.release.running import leaves
from tests.release.surface import breaks, surface
from tests.release.template_fields import TemplateFields, lost_fields
from tests.release.tour import Tour

_NO_DOCUMENT = {"engineer-brain review"}  # it is `review list`


# 0.1.0 prints null here for a theme that counts no changes. Its pinned sample happens to have no such theme.
_ALSO_NULL = {"themes[].remainder"}


@pytest.fixture(scope="module")
def today():
    return surface()


def shape(document):
    kinds = defaultdict(set)
    for path, value in leaves(document):
        kinds[path].add("number" if type(value) is float else type(value).__name__)
    return kinds


def changes(old, new):
    """A key that was only ever null has no type yet."""
    was, now = shape(old), shape(new)
    for path in _ALSO_NULL & was.keys():
        was[path].add("NoneType")
    gone = [f"{path} is gone" for path in was if path not in now]
    typed = (path for path in was if path in now and was[path] != {"NoneType"})
    return gone + [f"{at} was {sorted(was[at])}, and is {sorted(now[at])}" for at in typed if not now[at] <= was[at]]


def test_this_version_is_pinned():
    assert __version__ in RELEASES or "dev" in __version__, "Run `python -m scripts.pin_release`."


@pytest.mark.parametrize("release", RELEASES)
def test_commands_tools_routes_settings_and_the_python_api_are_kept(release, today):
    assert breaks(pinned(release, "surface"), today) == []


def test_each_document_keeps_its_keys_and_their_types_and_each_template_its_fields(box, monkeypatch, today):
    fields = TemplateFields(monkeypatch)
    documents = Tour(box, monkeypatch).take()
    for release in RELEASES:
        if has_pinned(release, "fields"):
            assert lost_fields(pinned(release, "fields"), fields.listed()) == [], release
        found = {name: changes(old, documents[name]) for name, old in pinned(release, "documents").items()}
        assert {name: each for name, each in found.items() if each} == {}, release
    assert all(isinstance(each["warnings"], list) for each in documents.values())
    shown = [f"{name} " if name.startswith("team-brain") else f"engineer-brain {name} " for name in documents]
    printing = {name for name, entry in today.items() if "--json: switch" in entry["offers"]} - _NO_DOCUMENT
    assert {name for name in printing if not any(each.startswith(f"{name} ") for each in shown)} == set()


def test_a_script_can_pass_quiet_and_strict_to_each_verb_that_prints_a_document(today):
    for name, entry in today.items():
        if "--json: switch" in entry["offers"] and name.split()[-1] not in ("serve", "watch"):
            assert {"--quiet: switch", "--strict: switch"} <= set(entry["offers"]), name


def test_the_comparisons_pass_additions_and_nothing_else():
    old = {"total": 1, "rows": [{"id": "a", "due": None}]}
    assert changes(old, {"total": 2, "rows": [{"id": "b", "due": "soon", "more": 1}], "new": []}) == []
    assert changes(old, {"total": "1", "rows": [{"due": None}]}) == [
        "rows[].id is gone",
        "total was ['int'], and is ['str']",
    ]
    verb = {"go": {"offers": ["--far: int"], "requires": ["argument 1"]}}
    assert breaks(verb, {"go": {"offers": ["--far: int", "--fast: switch"], "requires": []}, "stop": {}}) == []
    assert breaks(verb, {}) == ["go is gone"]
    assert breaks(verb, {"go": {"offers": ["--far: str"], "requires": ["--far"]}}) == [
        "go lost --far: int",
        "go now requires --far",
    ]


def test_a_templates_fields_are_compared_by_where_it_finds_them():
    def listed(name, item_fields):
        records = {"Report": {"items": [name]}, name: dict.fromkeys(item_fields, ()) | {"parent": [name]}}
        return {"given": {"a.j2: it": ["Report"]}, "records": records}

    old = listed("Item", ["title"])
    assert lost_fields(old, listed("Renamed", ["title", "more"])) == []
    assert lost_fields(old, listed("Item", ["heading"])) == ["a.j2: it.items.title"]
    assert lost_fields(old, {"given": {}, "records": {}}) == ["a.j2: it"]
