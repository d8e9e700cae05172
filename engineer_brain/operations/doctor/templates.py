"""The check of the user's template overrides."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jinja2 import Environment, TemplateSyntaxError, meta, nodes

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.template_failures import expected_macros
from engineer_brain.core.templates import TEMPLATE_FUNCTIONS, data_folder, sandbox
from engineer_brain.core.text.wording import did_you_mean, listing, plural
from engineer_brain.core.warnings import collect_warnings
from engineer_brain.operations.doctor.context import CheckResult, DoctorContext, NotCheckedError, set_aside_command
from engineer_brain.operations.update import update
from engineer_brain.reports.health import HealthFinding

_SUFFIXES = (".j2", ".toml")
_MEND = "Mend the template, or set it aside to use the built-in one."


def check_overrides(context: DoctorContext) -> CheckResult:
    """Check that each override compiles, runs, and fits the template that it replaces."""
    paths = _templates_in(context.workspace.templates)
    if not paths:
        return CheckResult("the built-in wording")
    environment = sandbox()
    trees, findings = _parse_all(environment, paths)
    if not findings:
        findings = _trial_run(context, list(paths.values())) or list(_compare_with_ours(environment, paths, trees))
    return CheckResult(plural(len(paths), "override"), findings)


def _templates_in(folder: Path) -> dict[str, Path]:
    """Return the paths of the templates under `folder`, by name."""
    paths = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix in _SUFFIXES and not path.name.startswith("."):
            paths[path.relative_to(folder).as_posix()] = path
    return paths


def _parse_all(
    environment: Environment, paths: dict[str, Path]
) -> tuple[dict[str, nodes.Template], list[HealthFinding]]:
    """Return each template's syntax tree, and a problem for each that does not compile."""
    trees = {}
    problems = []
    for name, path in paths.items():
        try:
            source = read_text(path) or ""
            trees[name] = environment.parse(source)
            environment.compile(source)  # parsing alone lets an unknown filter pass
        except TemplateSyntaxError as error:
            message = f"{path}, line {error.lineno}: {(error.message or '').rstrip('.')}."
            problems.append(HealthFinding("problem", message, _MEND, set_aside_command(path)))
        except BrainError as error:
            problems.append(HealthFinding.of(error))
    return trees, problems


def _compare_with_ours(
    environment: Environment, paths: dict[str, Path], trees: dict[str, nodes.Template]
) -> Iterator[HealthFinding]:
    """Yield advice on each override that replaces nothing, or does not fit what it replaces."""
    built_in = _templates_in(data_folder("templates"))
    included: set[str | None] = set()
    for tree in trees.values():
        included.update(meta.find_referenced_templates(tree))
    for name, path in paths.items():
        if name in built_in:
            ours = environment.parse(read_text(built_in[name]) or "")
            for problem in _misfits(name, trees[name], ours):
                fix = f"Compare it with {built_in[name]}, or set it aside."
                yield HealthFinding("advice", f"{path} {problem}.", fix, set_aside_command(path))
        elif name not in included:
            fix = f"{did_you_mean(name, built_in)}Give it the name of a built-in template, or set it aside."
            yield HealthFinding("advice", f"{path} replaces no template.", fix, set_aside_command(path))


def _misfits(name: str, theirs: nodes.Template, ours: nodes.Template) -> Iterator[str]:
    """Yield the signs that an override will fail once it runs: a name that is not known, or a macro that is missing."""
    known = meta.find_undeclared_variables(ours) | TEMPLATE_FUNCTIONS.keys()
    # Jinja counts a variable that is set inside an `if` as undeclared.
    known |= {variable.name for variable in theirs.find_all(nodes.Name) if variable.ctx == "store"}
    if unknown := meta.find_undeclared_variables(theirs) - known:
        yield f"uses {listing(sorted(unknown))}, which the built-in template does not know"
    defined = {macro.name for macro in theirs.find_all(nodes.Macro)}
    missing = set(expected_macros(name)) - defined
    if missing and not _prints_text(ours):  # such a template is there only for its macros
        yield f"has no macro named {listing(sorted(missing))}"


def _prints_text(tree: nodes.Template) -> bool:
    for node in tree.body:
        if not isinstance(node, nodes.Output):
            continue
        for piece in node.nodes:
            if not isinstance(piece, nodes.TemplateData) or piece.data.strip():
                return True
    return False


def _trial_run(context: DoctorContext, paths: list[Path]) -> list[HealthFinding]:
    """Run the templates that end up in files, through an update that writes nothing, and return their problems."""
    if context.identity_error:
        raise NotCheckedError("they can only be tried once git has an identity")
    with collect_warnings() as warnings:
        try:
            update(replace(context.run, offline=True), dry_run=True)
        except BrainError as error:
            if not error.message.startswith(str(context.workspace.templates)):
                raise NotCheckedError("they can only be tried once `update` can run") from error
            warnings.append(Notice.of("templates", error))
    problems = []
    for warning in warnings:
        for path in paths:
            if warning.message.startswith(str(path)):
                problems.append(HealthFinding("problem", warning.message, _MEND, set_aside_command(path)))
    return problems
