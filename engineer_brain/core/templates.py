"""Renders the templates: the user's overrides where they work, and ours otherwise."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from engineer_brain.core.errors import Notice
from engineer_brain.core.text import escaping, wording
from engineer_brain.core.warnings import warn
from engineer_brain.core.workspace import Workspace

if TYPE_CHECKING:
    from engineer_brain.core.template_engine import TemplateSandbox

Function = TypeVar("Function", bound=Callable[..., object])

TEMPLATE_FUNCTIONS: dict[str, Callable[..., object]] = {}
"""The functions that every template can call, by name."""


def _most_common(items: Iterable[Hashable], limit: int | None = None) -> list[tuple[Hashable, int]]:
    return Counter(items).most_common(limit)


_FILTERS: dict[str, Callable[..., object]] = {
    "cell": escaping.cell,
    "day": wording.day_name,
    "duration": wording.duration,
    "line": escaping.one_line,
    "listing": wording.listing,
    "md": escaping.markdown,
    "most_common": _most_common,
    "plural": wording.plural,
    "printable": escaping.printable,
    "sentence": wording.sentence,
    "shorten": wording.shorten,
    "styled": escaping.styled,
}


def template_function(function: Function) -> Function:
    """Make a function callable by its name in every template, from the moment that its module is imported.

    A value that is passed to the template under the same name, or a macro of that name, takes precedence.
    """
    known = TEMPLATE_FUNCTIONS.get(function.__name__)
    if known is not None and known.__module__ != function.__module__:
        raise ValueError(f"{known.__module__} already has a template function named {function.__name__}")
    TEMPLATE_FUNCTIONS[function.__name__] = function
    return function


def data_folder(name: Literal["adapters", "platforms", "templates"]) -> Path:
    """Return a folder of our data: inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    if (package / name).is_dir():
        return package / name
    return package.parent / name


def sandbox(*folders: Path, skipped: Collection[Path] = ()) -> "TemplateSandbox":
    """Return a Jinja environment that takes each template from the first folder that has it, unless it is skipped."""
    from engineer_brain.core.template_engine import CompiledTemplates, FolderLoader, TemplateSandbox

    environment = TemplateSandbox(FolderLoader(folders, skipped), TEMPLATE_FUNCTIONS)
    environment.bytecode_cache = CompiledTemplates(data_folder("templates"))
    environment.filters.update(_FILTERS)
    return environment


class Templates:
    """The wording: the user's `.engineer-brain/templates/`, then ours. Without a workspace, ours alone.

    An override that fails is not used again: ours takes its place, and `warnings` says so.
    """

    def __init__(self, workspace: Workspace | None = None) -> None:
        self.warnings: list[Notice] = []
        self._folders = [data_folder("templates")]
        if workspace:
            self._folders.insert(0, workspace.templates)
        self._environment = self._environment_without(frozenset())

    def render(self, template: str, /, **values: object) -> str:
        return self._with_fallback(lambda environment: environment.get_template(template).render(values))

    def phrase(self, template: str, macro: str, /, *args: object) -> str:
        """Return the result of one macro, on one line."""
        text = self._with_fallback(lambda environment: environment.call_macro(template, macro, args))
        return " ".join(text.split())

    def _with_fallback(self, render: "Callable[[TemplateSandbox], str]") -> str:
        """Render until no override fails. A failure that no override explains is a bug, and is raised."""
        while True:
            environment = self._environment
            try:
                return render(environment)
            except Exception as error:
                from engineer_brain.core.template_failures import find_failed_override

                failed = find_failed_override(error, environment, render)
                if failed is None:
                    raise
            self._warn(failed.warning)
            self._environment = self._environment_without({*environment.loader.skipped, failed.path})

    def _environment_without(self, skipped: Collection[Path]) -> "TemplateSandbox":
        environment = sandbox(*self._folders, skipped=skipped)
        environment.on_inherited_call = self._warn_of_missing_macro
        return environment

    def _warn_of_missing_macro(self, template: str, macro: str) -> None:
        from engineer_brain.core.template_failures import missing_macro_warning

        if warning := missing_macro_warning(self._folders[0], template, macro):
            self._warn(warning)

    def _warn(self, warning: Notice) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
        warn(warning)
