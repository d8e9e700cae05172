"""What the settings of Obsidian, Foam and Logseq say about a folder of notes."""

import json
import posixpath
import re
from pathlib import Path

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes

SETTINGS_FOLDERS = frozenset((".obsidian", ".vscode", "logseq"))
_LOGSEQ_SETTINGS = "logseq/config.edn"
_TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
    ".vscode/settings.json": "foam.templates.folder",  # Foam's default, .foam/templates, is hidden anyway
}
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_LOGSEQ_HIDDEN = re.compile(r"^[^;\n]*?:hidden\s*+\[([^\]]*+)\]", re.MULTILINE)


def is_logseq_graph(folder: Path) -> bool:
    return (folder / _LOGSEQ_SETTINGS).is_file()


def excluded_paths(folder: Path, warnings: list[Notice]) -> set[str]:
    """Return the paths from `folder` that hold no notes: templates, Logseq's backups, and what it is told to hide."""
    written = []
    for file, key in _TEMPLATE_SETTINGS.items():
        # VS Code allows comments, so these files are not parsed as JSON.
        setting = rf'(?m)(?:^|[{{,])[ \t]*+"{re.escape(key)}"\s*+:\s*+({_QUOTED})'
        written += re.findall(setting, _read_settings(folder / file, warnings))
    paths = set()
    if is_logseq_graph(folder):
        paths.add("logseq")
        if hidden := _LOGSEQ_HIDDEN.search(_read_settings(folder / _LOGSEQ_SETTINGS, warnings)):
            written += re.findall(_QUOTED, hidden[1])
    for quoted in written:
        try:
            paths.add(posixpath.normpath(json.loads(quoted)).strip("/"))
        except ValueError:
            continue  # the editor cannot read it either
    return paths


def _read_settings(file: Path, warnings: list[Notice]) -> str:
    if not file.is_file():
        return ""
    try:
        return decode_for_display(read_bytes(file) or b"")
    except RefusedError as error:
        warnings.append(Notice.of("notes", error))
        return ""
