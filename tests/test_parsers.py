"""Seeded property tests of small parsers: each reads back what was written, and takes any text without a crash."""

import json
import tomllib
from contextlib import suppress
from datetime import date, datetime, time

from hypothesis import given, settings
from hypothesis import strategies as st

from engineer_brain.connections import model
from engineer_brain.core.errors import InputError
from engineer_brain.core.settings.schema import WEEKDAYS
from engineer_brain.core.text.front_matter import parse_document
from engineer_brain.insight.changelogs.items import split_items
from engineer_brain.insight.changelogs.paragraphs import as_markdown, own_words
from engineer_brain.notes.links import read_links
from engineer_brain.notes.recall.time_words import period_in_question
from engineer_brain.notes.remote.text_merge import merge_markdown, merge_toml
from engineer_brain.scheduling.times import parse_days, parse_time
from engineer_brain.sources.git.manifest_formats import DamagedManifestError, parse_manifest

few = settings(max_examples=30)
words = st.sampled_from(["refunds", "Queue", "café", "東京", "p95", "one-off"])
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join)


def jumbles(pieces, between=""):
    """Return texts made of these pieces, which are parted by `¦`."""
    return st.lists(st.sampled_from(pieces.split("¦")), max_size=12).map(between.join)


@few
@given(
    st.dates(date(2001, 1, 1), date(2026, 6, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]),
    jumbles("in¦since¦before¦after¦from¦to¦last¦999¦0¦years¦ago¦31st¦feb¦may¦1900¦2099-13¦q4¦friday", " "),
)
def test_a_day_in_a_question_is_its_period(day, shape, jumble):
    now = datetime(2026, 6, 17, 9).astimezone()
    rest, period = period_in_question(f"refunds on {day.strftime(shape)}", now)
    assert (rest.strip(), period.since, period.until) == ("refunds", day, day)
    assert "refunds" in period_in_question(f"refunds {jumble}", now)[0]


@few
@given(st.sets(st.integers(0, 6), min_size=1), st.integers(2, 9), st.times(), jumbles("mon¦-¦,¦ ¦t¦daily¦9¦:¦30¦pm¦²"))
def test_days_and_times_read_back_or_are_refused(days, letters, at, jumble):
    assert parse_days(", ".join(WEEKDAYS[day][:letters].title() for day in days)) == tuple(sorted(days))
    assert parse_time(f"{at:%H:%M}") == parse_time(f"{at:%I:%M %p}") == time(at.hour, at.minute)
    with suppress(InputError):
        assert set(parse_days(jumble)) <= set(range(7))
    with suppress(InputError):
        assert parse_time(jumble).second == 0


@few
@given(
    phrases,
    st.sampled_from(["[[{}]]", "![[{}#Part|words]]", "| [[{}\\|words]] |", "[words](<{}>)"]),
    jumbles("[[¦]]¦[¦](¦)¦../¦a.md¦#¦|¦`¦\n¦%2e%2e/¦]: ¦<!--¦\\"),
)
def test_a_link_is_found_on_its_line_and_none_leaves_the_vault(name, shape, jumble):
    first, *others = read_links(f"Text\n{shape.format(name)}\n\n{jumble}", 1, "note.md")
    assert (first.line, first.target) == (2, name)
    for link in others:
        assert ".." not in link.path.split("/")


fields = st.dictionaries(st.sampled_from(["title", "impact", "owner"]), phrases, min_size=1)


@few
@given(fields, fields, fields)
def test_merged_fields_still_parse_and_lose_no_edit(base, local, remote):
    def toml(table):
        return '["api#12"]\n' + "".join(f'{key} = "{value}"\n' for key, value in table.items())

    def note(table):
        return "---\n" + "".join(f"{key}: {value}\n" for key, value in table.items()) + "---\nText.\n"

    merged_toml = merge_toml(toml(base), toml(local), toml(remote))
    merged_note = merge_markdown(note(base), note(local), note(remote))
    for key, value in local.items() - base.items():
        assert tomllib.loads(merged_toml)["api#12"][key] == value
        assert parse_document(merged_note).fields[key] == value
    for _, value in remote.items() - base.items():
        assert value in merged_toml
        assert value in merged_note


@few
@given(
    st.lists(phrases, min_size=1, max_size=4),
    st.sampled_from(["## 1.2.0\n\n", "1.2.0\n=====\n\n", "## [1.2.0] - 2026-06-16\n### Fixed\n"]),
    st.sampled_from(["- ", "* ", "  - "]),
    jumbles("# ¦1.0¦\n¦- ¦  ¦```¦===¦<!--¦-->¦:pr:`1`¦[a](¦)¦word¦.. "),
)
def test_a_changelogs_items_come_back_in_order_whatever_follows(entries, heading, bullet, jumble):
    text = heading + "".join(f"{bullet}{entry}\n" for entry in entries)
    items = split_items(f"{text}\n## 1.1.0\n\n{jumble}")
    assert [item.paragraphs for item in items if "1.2.0" in item.release] == [[entry] for entry in entries]
    assert len(own_words(as_markdown(jumble))) <= len(jumble)


MANIFESTS = {
    "package.json": '{"dependencies": {"NAME": "1"}}',
    "pyproject.toml": '[project]\ndependencies = ["NAME>=1"]',
    "requirements.txt": "NAME==1",
    "Cargo.toml": '[dependencies]\nNAME = { version = "1" }',
    "go.mod": "require (\n\tNAME v1\n)",
    "Gemfile": "gem 'NAME'",
    "Shop.csproj": '<Project><ItemGroup><PackageReference Include="NAME"/></ItemGroup></Project>',
    "pubspec.yaml": "dependencies:\n  NAME: any",
}


@few
@given(st.sampled_from(["redis", "a-b", "x2"]), st.integers(0, 60), jumbles('[¦]¦{¦}¦"¦\n¦: ¦=¦1¦null¦<¦&¦*a¦end'))
def test_a_manifest_gives_its_package_and_a_damaged_one_says_so(name, cut, jumble):
    for path, shape in MANIFESTS.items():
        text = shape.replace("NAME", name)
        assert parse_manifest(path, text).packages == {name}
        with suppress(DamagedManifestError):
            damaged = text[:cut] + jumble + text[cut + 3 :]
            assert all(isinstance(package, str) for package in parse_manifest(path, damaged).packages)


@few
@given(
    jumbles('{¦}¦"¦```¦```json¦\n¦word¦\\'),
    st.sampled_from(["{}", "<think>Say {{}}?</think>\n{}", "Here it is:\n```json\n{}\n```\nAnything {{else}}?"]),
    st.sampled_from([None, 2]),
)
def test_a_models_json_is_found_whatever_it_holds(text, wrapping, indent):
    content = wrapping.format(json.dumps({"text": text}, indent=indent))
    assert json.loads(model._json_object_in(content)) == {"text": text}
