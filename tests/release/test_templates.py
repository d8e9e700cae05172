"""Users have copied 0.1.0's templates. Each copy must go on working as an override, with the user's words."""

import shutil
from pathlib import Path

import pytest
from jinja2 import nodes

from engineer_brain.cli.framework.output import Output
from engineer_brain.core.template_engine import TemplateSandbox
from engineer_brain.core.template_failures import EXPECTED_MACROS, expected_macros
from engineer_brain.core.templates import Templates, data_folder, sandbox
from tests.release import running
from tests.release.tour import AT, Tour

COPIES = Path(__file__).with_name("templates-0.1.0")
NAMES = sorted(path.relative_to(COPIES).as_posix() for path in COPIES.rglob("*.j2"))
REWORDINGS = {
    "standup.j2": ("sync", {"Blockers": "Hurdles", "ticket done": "ticket closed"}, ["Hurdles", "ticket closed"]),
    "changes.j2": ("sync", {'("merged", landed': '("shipped", landed'}, ["shipped [#12]"]),
    "quarterly.md.j2": ("quarterly", {"## Numbers": "## Sums"}, ["## Sums"]),
    "quarterly-phrases.j2": ("quarterly", {"Add the impact": "Say what came of it"}, ["Say what came of it"]),
}
"""For a template: a verb that uses it, a user's edits to the copy, and the words that the verb must then print."""


def copy(box, name):
    target = box.work / ".engineer-brain/templates" / name
    target.parent.mkdir(parents=True, exist_ok=True)
    text = (COPIES / name).read_text(encoding="utf-8")
    if name in REWORDINGS:
        _, edits, _ = REWORDINGS[name]
        for ours, theirs in edits.items():
            text = text.replace(ours, theirs)
    target.write_text(text, encoding="utf-8")


def macros(path):
    """Return each macro's parameters, and how many of them a call must give."""
    tree = sandbox().parse(path.read_text(encoding="utf-8"))
    return {
        macro.name: ([argument.name for argument in macro.args], len(macro.args) - len(macro.defaults))
        for macro in tree.find_all(nodes.Macro)
    }


def test_each_template_and_macro_is_still_there_with_its_parameters():
    for name in NAMES:
        ours = macros(data_folder("templates") / name)
        for macro, (parameters, required) in macros(COPIES / name).items():
            assert macro in ours, f"{name} lost {macro}"
            our_parameters, our_required = ours[macro]
            assert our_parameters[: len(parameters)] == parameters, f"{name}: {macro}"
            assert our_required <= required, f"{name}: {macro} needs more arguments"


def test_only_macros_that_every_copy_has_are_expected_of_one():
    for name in EXPECTED_MACROS:
        assert set(expected_macros(name)) <= macros(COPIES / name).keys(), name


class TourWithCopies(Tour):
    """A tour that also reads the reports as text, with all copies and with some alone."""

    def __call__(self, line, name=None, **options):
        document = super().__call__(line, name, **options)
        if line.startswith("doctor"):  # the reports have run, and the services' answers are stored
            [part] = [part for part in document["parts"] if part["name"] == "templates"]
            assert part["findings"] == []
            for template in REWORDINGS:
                self.require_own_words(template)
            self.try_each_alone()
        return document

    def require_own_words(self, template):
        verb, _, expected = REWORDINGS[template]
        printed, _ = running.run(f"{verb} {AT} --offline")
        for words in expected:
            assert words in printed, template

    def try_each_alone(self):
        folder = self.box.work / ".engineer-brain/templates"
        all_copies = folder.rename(self.box.root / "all-copies")
        for template in REWORDINGS:
            copy(self.box, template)
            self.require_own_words(template)
            if template == "changes.j2":  # the review and BRAIN.md import it too
                running.run(f"quarterly {AT} --offline")
                running.run(f"update --dry-run {AT} --offline")
            shutil.rmtree(folder)
        all_copies.rename(folder)


@pytest.fixture
def made(monkeypatch):
    """Every `Templates` that the test makes."""
    instances = []
    construct = Templates.__init__

    def record(self, *args):
        construct(self, *args)
        instances.append(self)

    monkeypatch.setattr(Templates, "__init__", record)
    return instances


@pytest.fixture
def text_beside_json(monkeypatch):
    """Has each command render its text, even when it prints JSON."""
    present = Output.present

    def render_too(self, document, text, *args, **options):
        text()
        return present(self, document, text, *args, **options)

    monkeypatch.setattr(Output, "present", render_too)


@pytest.fixture
def compiled_once(monkeypatch):
    """Has each copy compiled once, and not again for each of the tour's commands."""
    compiled = {}
    compile_template = TemplateSandbox.compile

    def recall(self, source, *place):
        if (source, *place) not in compiled:
            compiled[source, *place] = compile_template(self, source, *place)
        return compiled[source, *place]

    monkeypatch.setattr(TemplateSandbox, "compile", recall)


def test_the_copies_work_together_and_alone(box, monkeypatch, made, text_beside_json, compiled_once):
    for name in (*NAMES, "config.toml"):
        copy(box, name)
    TourWithCopies(box, monkeypatch).take()
    assert made
    assert {warning.message for templates in made for warning in templates.warnings} == set()
