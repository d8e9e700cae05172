"""MkDocs hooks that put the README and its neighbours on the site, with links that work there as they do in a clone."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

PROJECT = Path(__file__).parent.parent
PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "contributing.md", "LICENSE": "license.md"}

_INTO_DOCS = re.compile(r"(?<=\]\()docs/")
_TO_THE_TOP = re.compile(rf"(?<=\]\()(?:\.\./)?({'|'.join(map(re.escape, PAGES))})(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name, page in PAGES.items():
        text = (PROJECT / name).read_text(encoding="utf-8")
        files.append(File.generated(config, page, content=_INTO_DOCS.sub("", text)))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return _TO_THE_TOP.sub(lambda link: PAGES[link[1]], markdown)
