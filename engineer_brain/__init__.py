"""engineer-brain. The names in `__all__` are its public Python API; every module below is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from engineer_brain.core.version import __version__

if TYPE_CHECKING:
    from engineer_brain.api import BrainError, Scan, scan, to_dict

__all__ = ["BrainError", "Scan", "__version__", "scan", "to_dict"]


def __getattr__(name: str) -> object:
    """Loads the API on first use, since every command imports this package."""
    if name in __all__:
        return getattr(import_module("engineer_brain.api"), name)
    raise AttributeError(f"module 'engineer_brain' has no attribute '{name}'")
