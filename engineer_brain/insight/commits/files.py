"""What the files of a change say about it: which parts of the project it touches, and whether it creates code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.commits.paths import kind_of

FileHint = Literal["product", "settings", "test", "docs", "changelog", "ci", "tooling"]
"""What a file suggests of a commit's type. How much it weighs is another question, which `footprint.py` answers."""

_CI_PATHS = (
    *(".github/workflows/", ".github/actions/", ".circleci/", ".buildkite/", ".gitlab-ci", ".travis", "ci/"),
    *("appveyor", ".appveyor", "azure-pipelines", "jenkinsfile"),
)
_TOOL_FOLDERS = (".", "scripts/", "script/", "tools/", "hack/", "nix/", "xtask", "dev/", "release/", "packaging/")
_TEST_FOLDER = re.compile(r"^(?:playground|integration)/|(?:^|[/_-])(?:benches|benchmarks?|fuzz)/")
_DOC_FOLDERS = ("examples/", "example/", "samples/", "www/", "website/", "site/")
_TOOL_ENDINGS = (".nix", ".bazel", ".bzl", "/build", "/workspace", "/license", "/license.md", "/license.txt")
_SITE_ENDINGS = ("mkdocs.yml", "mkdocs.yaml", "book.toml", ".readthedocs.yml", ".readthedocs.yaml")
_SETTINGS_ENDINGS = (".yaml", ".yml", ".conf", ".properties", ".ini")
_CHANGELOGS = ("changelog", "changes.", "history.", "news.", "release-notes", "release_notes", "whats-new", "whatsnew")
_CHANGELOG_FOLDERS = (".changes", ".chloggen/", "changelog/", "changelog.d/", "newsfragments/")


class FileSignals(NamedTuple):
    """The hints at a change's type in its files. Product files are those that users run."""

    roles: frozenset[FileHint]
    product_files: int
    new_files: int
    """The product files that it creates."""
    gone_files: int
    """The product files that it deletes or moves."""

    def only(self, *roles: FileHint) -> bool:
        """Return whether it has files of these roles and no others, a changelog aside."""
        others = self.roles - {"changelog"}
        return bool(others) and others.issubset(roles)


def read_file_signals(paths: Sequence[str], commits: Sequence[Commit]) -> FileSignals:
    """Return the signals in the files of a change. Its commits tell which of its paths are new or gone."""
    roles = [role for role in map(_hint_of, paths) if role]
    new: set[str] = set()
    gone: set[str] = set()
    for commit in commits:
        if commit.statuses.strip("M"):
            new.update(commit.new_paths)
            gone.update(_gone_paths(commit))
    return FileSignals(frozenset(roles), roles.count("product"), _count_product(new - gone), _count_product(gone - new))


def _gone_paths(commit: Commit) -> list[str]:
    return [path for path, status in zip(commit.paths or (), commit.statuses, strict=False) if status in "DR"]


def _count_product(paths: set[str]) -> int:
    return list(map(_hint_of, paths)).count("product")


@lru_cache(maxsize=1 << 15)
def _hint_of(path: str) -> FileHint | None:
    """Return what a file is to its project. None for files that follow a change, and say nothing of it."""
    kind = kind_of(path)
    lowered = path.lower()
    if kind in ("generated", "vendored"):
        return None
    if lowered.startswith(_CHANGELOG_FOLDERS):
        return "changelog"
    if lowered.startswith(_CI_PATHS):
        return "ci"
    if kind == "test" or _TEST_FOLDER.search(lowered):
        return "test"
    if lowered.startswith(_DOC_FOLDERS) or lowered.endswith(_SITE_ENDINGS):
        return "docs"
    if kind == "lock" or lowered.startswith(_TOOL_FOLDERS) or f"/{lowered}".endswith(_TOOL_ENDINGS):
        return "tooling"
    if kind == "docs":
        return _hint_of_document(lowered)
    if kind == "config":
        return _hint_of_config(lowered)
    if kind == "data" and "/" not in path:
        return "tooling"
    return "product"


def _hint_of_document(path: str) -> FileHint | None:
    if path.rpartition("/")[2].startswith(_CHANGELOGS):
        return "changelog"
    if path.endswith(".txt") and not path.startswith(("doc", "readme")):
        return None
    return "docs"


def _hint_of_config(path: str) -> FileHint:
    """Return "settings" for a file that looks deployed with the product, and "tooling" for the rest."""
    is_in_folder = "/" in path
    is_hidden = "/." in f"/{path}"
    if is_in_folder and not is_hidden and path.endswith(_SETTINGS_ENDINGS):
        return "settings"
    return "tooling"
