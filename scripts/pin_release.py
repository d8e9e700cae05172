"""Pins this version in tests/release/VERSION: its surface, its JSON documents, its templates with their fields,
and a sample of each stored format.

Run it from the top of a clean checkout: .venv/bin/python -m scripts.pin_release
"""

import hashlib
import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from engineer_brain import __version__
from engineer_brain.core.templates import data_folder
from tests.conftest import _isolate
from tests.release import readings
from tests.release.packing import MADE_IN, pack
from tests.release.pinned import copied_templates
from tests.release.surface import surface
from tests.release.template_fields import TemplateFields
from tests.release.tour import Tour
from tests.sandbox import PROJECT, Sandbox

_CREDENTIAL = re.compile(r"(tb[ki]_|ebt_)[0-9a-f]{40,}")


def main() -> None:
    folder, root = PROJECT / "tests/release" / __version__, Path(MADE_IN)
    if folder.exists():
        sys.exit(f"{folder} exists, and a release's samples never change. Raise the version first.")
    if root.exists():
        sys.exit(f"The samples are made in {root}, which exists. Move it away.")
    ours = (str(PROJECT), sys.prefix, str(Path.home() / "_")[:-1])
    root.mkdir(mode=0o700)
    try:
        texts = _without_credentials({name: _json(each) for name, each in _samples(root).items()})
    finally:
        shutil.rmtree(root)
    for name, text in texts.items():
        if leaked := [path for path in ours if re.search(rf'[" `:=]{re.escape(path)}', text)]:
            sys.exit(f"{name} names {leaked[0]}, a path of this machine. Nothing was written.")
    folder.mkdir()
    for name, text in texts.items():
        (folder / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")
    shutil.copytree(data_folder("templates"), copied_templates(__version__))
    print(f"Wrote {folder} and the templates' copies. Run `pytest tests/release`, then commit them.")


def _samples(root: Path) -> dict[str, object]:
    box = Sandbox(root)
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, box.home)
        patch.chdir(box.work)
        samples = {"surface": surface()}
        _install_at(root / "others/bin", patch)

        def keep() -> None:
            """The files first, since a call to the server also sends the queue."""
            samples["files"] = pack(root)
            samples["readings"] = {"local": readings.read(readings.LOCAL), "served": readings.read(readings.SERVED)}

        fields = TemplateFields(patch)
        documents = Tour(box, patch).take(keep)
        samples["fields"] = fields.listed()
    return samples | {"documents": json.loads(json.dumps(documents), object_hook=_with_short_diff)}


def _with_short_diff(record: dict[str, object]) -> dict[str, object]:
    """Only its type is compared, and the diffs would repeat every file."""
    return record | {"diff": diff[:80]} if isinstance(diff := record.get("diff"), str) else record


def _install_at(folder: Path, patch: pytest.MonkeyPatch) -> None:
    """Assistants' files name our commands by their whole path, which must not be this machine's."""
    folder.parent.mkdir()
    folder.symlink_to(sysconfig.get_path("scripts"))
    usual = sysconfig.get_path
    patch.setattr(sysconfig, "get_path", lambda name, *more: str(folder) if name == "scripts" else usual(name, *more))


def _without_credentials(texts: dict[str, str]) -> dict[str, str]:
    """Each key and invite that is shown becomes a plain sample, and its hash in the database that sample's."""
    found = dict.fromkeys(each.group(0, 1) for text in texts.values() for each in _CREDENTIAL.finditer(text))
    for number, (real, prefix) in enumerate(found, 1):
        sample = f"{prefix}{number:040}"
        for old, new in ((real, sample), (_hashed(real), _hashed(sample))):
            texts = {name: text.replace(old, new) for name, text in texts.items()}
    return texts


def _hashed(credential: str) -> str:
    return hashlib.sha256(credential.encode()).hexdigest()


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    main()
