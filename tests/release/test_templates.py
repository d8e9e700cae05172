"""Users have copied each release's templates. Each copy must go on working as an override, with the user's words."""

import shutil

import pytest
from jinja2 import nodes

from engineer_brain.core.template_engine import TemplateSandbox
from engineer_brain.core.template_failures import EXPECTED_MACROS, expected_macros
from engineer_brain.core.templates import Templates, data_folder, sandbox
from tests.release import running
from tests.release.pinned import RELEASES, copied_templates
from tests.release.template_fields import TemplateFields
from tests.release.tour import AT, Tour

REWORDINGS = {
    "standup.j2": ("sync", {"Blockers": "Hurdles", "ticket done": "ticket closed"}, ["Hurdles", "ticket closed"]),
    "changes.j2": (
        "sync",
        {'("merged", landed': '("shipped", landed', '"merged " ~': '"shipped " ~'},
        ["shipped [#12]"],
    ),
    "quarterly.md.j2": ("quarterly", {"## Numbers": "## Sums"}, ["## Sums"]),
    "quarterly-phrases.j2": ("quarterly", {"Add the impact": "Say what came of it"}, ["Say what came of it"]),
}
"""For a template: a verb that uses it, a user's edits to any release's copy, and what the verb must then print."""


@pytest.fixture(params=RELEASES)
def copies(request):
    return copied_templates(request.param)


def names(copies):
    return sorted(path.relative_to(copies).as_posix() for path in copies.rglob("*.j2"))


def copy(box, copies, name):
    target = box.work / ".engineer-brain/templates" / name
    target.parent.mkdir(parents=True, exist_ok=True)
    text = (copies / name).read_text(encoding="utf-8")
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


def test_each_template_and_macro_is_still_there_with_its_parameters(copies):
    for name in names(copies):
        ours = macros(data_folder("templates") / name)
        for macro, (parameters, required) in macros(copies / name).items():
            assert macro in ours, f"{name} lost {macro}"
            our_parameters, our_required = ours[macro]
            assert our_parameters[: len(parameters)] == parameters, f"{name}: {macro}"
            assert our_required <= required, f"{name}: {macro} needs more arguments"


def test_only_macros_that_every_copy_has_are_expected_of_one(copies):
    for name in EXPECTED_MACROS:
        assert set(expected_macros(name)) <= macros(copies / name).keys(), name


class TourWithCopies(Tour):
    """A tour that also reads the reports as text, with all copies and with some alone."""

    def __init__(self, box, monkeypatch, copies):
        super().__init__(box, monkeypatch)
        self.copies = copies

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
            copy(self.box, self.copies, template)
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
def compiled_once(monkeypatch):
    """Has each copy compiled once, and not again for each of the tour's commands."""
    compiled = {}
    compile_template = TemplateSandbox.compile

    def recall(self, source, *place):
        if (source, *place) not in compiled:
            compiled[source, *place] = compile_template(self, source, *place)
        return compiled[source, *place]

    monkeypatch.setattr(TemplateSandbox, "compile", recall)


def test_the_copies_work_together_and_alone(box, monkeypatch, copies, made, compiled_once):
    for name in (*names(copies), "config.toml"):
        copy(box, copies, name)
    TemplateFields(monkeypatch)  # so that each command renders its text
    TourWithCopies(box, monkeypatch, copies).take()
    assert made
    assert {warning.message for templates in made for warning in templates.warnings} == set()
