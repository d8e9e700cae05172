"""Keeps our own templates compiled, as Python does its modules. Compiling them is a fifth of a standup's time."""

import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache


class CompiledTemplates(FileSystemBytecodeCache):
    """Beside this module's own bytecode, never in a workspace: what a clone holds must not run as code."""

    def __init__(self, built_in: Path) -> None:
        self._built_in = built_in
        super().__init__(str(Path(cache_from_source(__file__)).parent), f"template-%s.jinja-{jinja2.__version__}")

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Nothing for a user's template, which is not kept."""
        return super().get_cache_key(name, filename) if Path(filename or "").is_relative_to(self._built_in) else ""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file is compiled again
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.key and not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
