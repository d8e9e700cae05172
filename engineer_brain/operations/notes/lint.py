"""`notes lint`: what is wrong with the notes."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.notes.folder import FolderListing, list_folder, read_sources
from engineer_brain.notes.lint.finding import LintFinding, make_finding
from engineer_brain.notes.lint.rules import lint_sources, secret_findings
from engineer_brain.notes.privacy import hides_private, private_notes
from engineer_brain.operations.run import Run

_OTHER_NOTE_SUFFIXES = (".org", ".rst", ".adoc", ".mdx", ".mdown", ".qmd", ".rmd", ".rtf", ".docx", ".odt", ".enex")
"""People write notes in these too, unlike in other attachments, and would expect `recall` to find them."""


@dataclass(frozen=True)
class LintReport:
    folder: str
    files: int
    problems: int
    findings: list[LintFinding]
    """What was found: problems first, then advice."""
    warnings: list[Notice]
    excluded: int = 0
    """How many more files are templates or the like, and were checked only for secrets."""


def lint_notes(run: Run) -> LintReport:
    warnings: list[Notice] = []
    files = list_folder(run.workspace.notes, warnings)
    warnings += _skipped_warnings(files.attachments)
    sources, unreadable = read_sources(run.workspace, files.notes)
    findings = []
    for path, notice in unreadable.items():
        findings.append(make_finding(path, 1, "unreadable", notice.message, notice.fix))
    templates, _ = read_sources(run.workspace, files.excluded)
    for template in templates:
        findings += secret_findings(template)
    found = lint_sources(sources, files, run.settings, run.as_of.replace(tzinfo=None))
    if hides_private() and len(sources) + len(unreadable) < len(files.notes):
        found = _true_of_all_notes(run, files, found)
    findings += found
    findings.sort(key=lambda finding: finding.level != "problem")
    problems = sum(finding.level == "problem" for finding in findings)
    return LintReport(str(run.workspace.notes), len(files.notes), problems, findings, warnings, len(templates))


def _true_of_all_notes(run: Run, files: FolderListing, findings: list[LintFinding]) -> list[LintFinding]:
    """Return the findings that still hold once the private notes are counted. A link to one is not broken."""
    with private_notes(shown=True):
        sources, _ = read_sources(run.workspace, files.notes)
    of_all = lint_sources(sources, files, run.settings, run.as_of.replace(tzinfo=None))
    real = {(finding.path, finding.line, finding.message) for finding in of_all}
    return [finding for finding in findings if (finding.path, finding.line, finding.message) in real]


def _skipped_warnings(attachments: list[str]) -> list[Notice]:
    """Return a warning for each format in which there are notes that cannot be read."""
    by_suffix: dict[str, list[str]] = {}
    for path in sorted(attachments):
        if path.lower().endswith(_OTHER_NOTE_SUFFIXES):
            by_suffix.setdefault(PurePosixPath(path).suffix.lower(), []).append(path)
    warnings = []
    for suffix, (first, *others) in by_suffix.items():
        skipped = f"and {len(others):,} more like it were" if others else "was"
        message = f"notes/{one_line(first)} {skipped} skipped: {suffix} files are neither checked nor searched."
        warnings.append(Notice("notes", message, "To make a note of one, save it as Markdown."))
    return warnings
