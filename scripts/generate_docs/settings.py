"""The lists of docs/settings.md: defaults and ranges from the model, meanings from the template of config.toml."""

import json
from dataclasses import MISSING, fields

from engineer_brain.core.settings.schema import Settings, Thresholds
from engineer_brain.core.templates import data_folder, sandbox

from .markup import prose


def blocks() -> dict[str, str]:
    template = sandbox(data_folder("templates")).get_template("config.toml")
    about = vars(template.make_module({"settings": {}, "thresholds": {}}))["about"]
    return {"settings": _list(Settings, about), "thresholds": _list(Thresholds, about)}


def _list(model: type, about: dict[str, str]) -> str:
    """Return a list of the model's settings, each with its default, its meaning and any range."""
    lines = []
    for field in fields(model):
        if field.default is MISSING:
            continue
        line = f"- `{field.name} = {json.dumps(field.default)}`: {prose(about[field.name])}"
        if "le" in field.metadata:
            line += f" ({field.metadata['ge']}–{field.metadata['le']:,})"
        lines.append(line + "\n")
    return "".join(lines)
