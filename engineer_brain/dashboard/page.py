"""The page's templates, styles and scripts, and the content security policy that names them."""

import base64
import hashlib
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from engineer_brain.core.template_engine import CompiledTemplates
from engineer_brain.core.text import escaping, wording
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.dashboard import charts, prose

Mode = Literal["live", "export", "hosted"]

_HERE = Path(__file__).parent
_STYLES = ("tokens", "base", "shell", "parts", "charts", "prose", "overview", "expertise", "review")
_SCRIPTS = ("theme", "parts", "router", "evidence", "copy", "pointer")
_OWN_STYLES: dict[Mode, tuple[str, ...]] = {"live": ("notes", "graph", "proposals"), "export": ()}
_OWN_SCRIPTS = {"live": ("server", "overnight", "forms", "search", "graph"), "export": ("embedded",)}
_OWN_STYLES["hosted"] = _OWN_STYLES["live"]
_OWN_SCRIPTS["hosted"] = (*_OWN_SCRIPTS["live"], "hosted")


def render(template: str, /, **values: object) -> Markup:
    """Render a page template. Every value is escaped unless it is `Markup`, which only this package makes."""
    html = _environment().get_template(f"{template}.html.j2").render(values)
    return Markup(replace_surrogates(html).replace("\0", "\ufffd"))


def whole_page(mode: Mode, **values: object) -> str:
    return render("page", mode=mode, style=_style(mode), script=_script(mode), policy=policy(mode), **values)


def locked_page(**values: object) -> str:
    """Return the page for a browser that is not let in."""
    return render("locked", style=_style("live"), **values)


def route(name: str, /, **query: object) -> str:
    """Return what names a part, in an address after `#/` and in an export."""
    given = {key: value for key, value in query.items() if value}
    if not given:
        return name
    return f"{name}?{urlencode(given, quote_via=quote, errors='replace')}"


@cache
def policy(mode: Mode) -> str:
    """Return the content security policy: our one script and one style sheet, by their hashes, and nothing else."""
    rules = ["default-src 'none'", f"script-src {_hash(_script(mode))}", f"style-src {_hash(_style(mode))}"]
    rules += ["img-src 'self' data:" if mode == "hosted" else "img-src data:", "base-uri 'none'", "form-action 'none'"]
    if mode == "hosted":
        rules += ["manifest-src 'self'", "worker-src 'self'"]
    if mode != "export":
        rules += ["connect-src 'self'", "frame-ancestors 'none'"]
    return "; ".join(rules)


@cache
def _style(mode: Mode) -> Markup:
    return _concatenate("styles", "css", (*_STYLES, *_OWN_STYLES[mode], "print"))


@cache
def _script(mode: Mode) -> Markup:
    return Markup('"use strict";\n') + _concatenate("scripts", "js", (*_SCRIPTS, *_OWN_SCRIPTS[mode]))


def _concatenate(folder: str, suffix: str, names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((_HERE / folder / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _full_date(given: date | str) -> str:
    day = date.fromisoformat(given) if isinstance(given, str) else given
    return f"{day.day} {day:%b %Y}"


def _ago(day: date, today: date) -> str:
    days = (today - day).days
    if days < 1:
        return "today"
    if days == 1:
        return "yesterday"
    if days < 60:
        return f"{wording.plural(days, 'day')} ago"
    if days < 720:
        return f"{wording.plural(days // 30, 'month')} ago"
    return f"{wording.plural(days // 360, 'year')} ago"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=CompiledTemplates(_HERE / "pages"),
    )
    environment.globals.update(route=route, charts=charts)
    environment.filters.update(
        ago=_ago,
        date=_full_date,
        day=wording.day_name,
        line=escaping.one_line,
        listing=wording.listing,
        number="{:,}".format,
        plural=wording.plural,
        snippet=prose.snippet,
        ticks=prose.ticks,
        web=prose.is_web_address,
    )
    return environment
