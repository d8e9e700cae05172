"""Templates: the functions that they can call, and the user's overrides."""

import json

import pytest
from jinja2 import UndefinedError

from engineer_brain.core import templates
from engineer_brain.core.errors import InputError
from engineer_brain.core.templates import Templates, sandbox, template_function
from engineer_brain.core.warnings import collect_warnings
from engineer_brain.core.workspace import Workspace

BUILT_IN = {
    "page.j2": '{% from "patterns.j2" import fix_heavy, later %}{{ fix_heavy(name) }}, {{ later() }}',
    "patterns.j2": "{% macro fix_heavy(name) %}our {{ name }}{% endmacro %}{% macro later() %}our later{% endmacro %}",
    "bug.j2": '{% from "patterns.j2" import later %}{{ later() }}{{ nothing }}',
}
OURS = "our api, our later"
OLDER_COPY = "{% macro fix_heavy(name) %}my {{ name }}{% endmacro %}"


@pytest.fixture
def overriding(box, monkeypatch):
    """Makes `Templates` with the given overrides, over the few templates of `BUILT_IN`."""
    workspace = Workspace(box.work)
    monkeypatch.setattr(templates, "data_folder", lambda name: box.root / "built-in")

    def make(overrides):
        for folder, files in ((box.root / "built-in", BUILT_IN), (workspace.templates, overrides)):
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Templates(workspace)

    return make


@pytest.fixture
def no_functions(monkeypatch):
    monkeypatch.setattr(templates, "TEMPLATE_FUNCTIONS", {})


def test_a_function_reaches_a_template_that_was_imported_before_it(tmp_path, no_functions):
    (tmp_path / "words.j2").write_text("{% macro twice(n) %}{{ doubled(n) }}{% endmacro %}")
    (tmp_path / "page.j2").write_text('{% import "words.j2" as words %}{{ words.twice(n) if n }}')
    page = sandbox(tmp_path).get_template("page.j2")
    assert page.render(n=0) == ""

    @template_function
    def doubled(number: int) -> int:
        return number * 2

    assert page.render(n=21) == "42"
    assert doubled(2) == 4


def test_a_value_of_the_same_name_takes_precedence(no_functions):
    @template_function
    def title() -> str:
        return "function"

    assert sandbox().from_string("{{ title }}").render(title="value") == "value"


def test_two_modules_cannot_share_a_functions_name(no_functions):
    def dumps() -> str:
        return ""

    template_function(dumps)
    with pytest.raises(ValueError, match="already has a template function named dumps"):
        template_function(json.dumps)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("page.j2", "\n{% if %}", ", line 2: Expected an expression"),
        ("page.j2", "\n{{ name | nope }}", ", line 2: No filter named 'nope'"),
        ("page.j2", "Mine\n{{ nothing }}", ", line 2: 'nothing' is undefined"),
        ("page.j2", '{% from "patterns.j2" import nope %}\n{{ nope() }}', ", line 2: the template 'patterns.j2'"),
        ("page.j2", '\n{% include "gone.j2" %}', ", line 2: gone.j2"),
        ("page.j2", "\n{{ name.__class__.__mro__ }}", ", line 2: access to attribute"),
        ("page.j2", b"\xff\xfea", " is not valid utf-16-le"),
        ("patterns.j2", b"\xff\xfea", " is not valid utf-16-le"),
        ("patterns.j2", "\n{% macro %}", ", line 2: expected token"),
        ("patterns.j2", "\n{{ name }}", ", line 2: 'name' is undefined"),
        ("patterns.j2", "{% macro fix_heavy(name) %}\n{{ 1 / 0 }}{% endmacro %}", ", line 2: division by zero"),
        ("patterns.j2", "\n{% macro fix_heavy() %}{% endmacro %}", ", line 2: macro 'fix_heavy' takes not more"),
        ("patterns.j2", "", " has no macro 'fix_heavy'"),
    ],
)
def test_an_override_that_fails_gives_way_to_ours_with_one_warning(box, overriding, name, text, cause):
    wording = overriding({name: text})
    assert wording.render("page.j2", name="api") == OURS
    assert wording.render("page.j2", name="api") == OURS
    [warning] = wording.warnings
    assert warning.message.startswith(f"{Workspace(box.work).templates / name}{cause}")
    assert "the built-in wording is used" in warning.fix


def test_a_phrase_that_fails_names_its_line(overriding):
    wording = overriding({"patterns.j2": "\n\n{% macro fix_heavy(name) %}{{ name.nothing }}{% endmacro %}"})
    assert wording.phrase("patterns.j2", "fix_heavy", "api") == "our api"
    assert "patterns.j2, line 3: " in wording.warnings[0].message


def test_an_older_copy_keeps_its_words_and_takes_our_newer_macro(overriding):
    wording = overriding({"patterns.j2": OLDER_COPY})
    assert wording.render("page.j2", name="api") == "my api, our later"
    assert wording.phrase("patterns.j2", "later") == "our later"
    assert wording.warnings == []


def test_a_sound_override_stays_beside_a_broken_one(overriding):
    wording = overriding({"patterns.j2": OLDER_COPY, "page.j2": BUILT_IN["page.j2"] + "{{ nothing }}"})
    assert wording.render("page.j2", name="api") == "my api, our later"
    assert len(wording.warnings) == 1


def test_each_broken_override_has_its_warning(overriding):
    wording = overriding({"patterns.j2": "{% if %}", "page.j2": "{% if %}"})
    assert wording.render("page.j2", name="api") == OURS
    assert len(wording.warnings) == 2


def test_a_fault_in_a_file_that_an_override_includes_is_named_once(overriding):
    wording = overriding({"page.j2": '{% include "mine.j2" %}', "mine.j2": "{{ nothing }}"})
    assert wording.render("page.j2", name="api") == OURS
    [warning] = wording.warnings
    assert "mine.j2, line 1" in warning.message
    with pytest.raises(InputError, match=r"mine\.j2, line 1"):
        wording.render("mine.j2")


def test_a_bug_of_ours_is_not_blamed_on_an_override(overriding):
    wording = overriding({"patterns.j2": OLDER_COPY})
    with pytest.raises(UndefinedError):
        wording.render("bug.j2")
    assert wording.warnings == []


def test_the_warnings_of_several_instances_are_collected_once(overriding):
    with collect_warnings() as warnings:
        for _ in range(2):
            overriding({"page.j2": "{% if %}"}).render("page.j2", name="api")
    assert len(warnings) == 1
