"""The user's own rules, skills, commands, subagents and MCP servers. docs/library.md describes the files."""

from engineer_brain.delivery.library.items import FOLDERS, SEVERITIES, VARIABLES, Item, Library
from engineer_brain.delivery.library.reader import library_folder, read_library

__all__ = ["FOLDERS", "SEVERITIES", "VARIABLES", "Item", "Library", "library_folder", "read_library"]
