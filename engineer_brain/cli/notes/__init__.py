"""The `notes` group of commands."""

from importlib import import_module

import typer

# Sub-command -> "module.function" in this package. Help lists them in this order.
SUBCOMMANDS: dict[str, str] = {
    "show": "cards.show",
    "list": "cards.list_",
    "lineage": "lineage.lineage",
    "inbox": "inbox.inbox",
    "lint": "upkeep.lint",
    "graph": "upkeep.graph",
    "index": "upkeep.index",
}

notes = typer.Typer(no_args_is_help=True, help="List and show your notes, and keep them in order.")

for _name, _place in SUBCOMMANDS.items():
    _module, _function = _place.split(".")
    notes.command(_name)(getattr(import_module(f"{__name__}.{_module}"), _function))
