"""The arithmetic behind the views."""

from datetime import date, timedelta
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engineer_brain.dashboard import charts, diffs
from engineer_brain.dashboard.prose import as_html, snippet
from engineer_brain.insight.expertise.checkpoints import checkpoints
from engineer_brain.insight.expertise.levels import standing
from engineer_brain.operations.claims import explain_claim, list_claims
from engineer_brain.operations.reflect import reflect
from engineer_brain.operations.run import begin
from engineer_brain.operations.survey import overview, survey
from engineer_brain.operations.why import why
from tests.sandbox import NOW

TODAY = date(2026, 6, 17)


def test_each_step_is_what_reflect_says_as_of_that_day(box):
    api = box.repo("api")
    days = ["2022-12-31", "2023-01-01", *(f"2023-11-{day}" for day in range(10, 20)), "2026-06-01"]
    for day in days:
        api.commit(f"feat: add the part of {day}", "src/app.py", at=f"{day}T23:30")
    read = survey(begin(box.work, as_of=NOW))
    claims = list_claims(read)
    python = claims.claim_about("skill", "Python")
    assert [step.standing for step in python.steps] == ["exposure", "strong", "dormant", "dormant", "strong"]
    for mark, step in zip(claims.checkpoints, python.steps, strict=True):
        [then] = [each for each in reflect(begin(box.work, as_of=mark.day)).expertise if each.name == "Python"]
        assert (standing(then), then.commits) == (step.standing, step.commits)
    assert [explain_claim(read, python)] == why(read.run, "Python").answers


def test_personal_repositories_are_listed_and_not_charted(box):
    box.repo("api").commit("feat: add receipts")
    box.repo("hobby").commit("fix: mend the game")
    box.configure('personal_repos = ["hobby"]')
    shown = overview(survey(begin(box.work, as_of=NOW)))
    assert (sum(shown.days.values()), shown.types, len(shown.repos)) == (1, {"feat": 1}, 2)
    assert (min(shown.days).weekday(), max(shown.days), shown.median) == (0, TODAY, None)


@pytest.mark.parametrize(
    ("first", "count", "start", "quarter"),
    [
        (TODAY, 1, TODAY, 2),
        (date(2023, 7, 1), 12, date(2023, 9, 30), 3),
        (date(2023, 6, 30), 4, date(2023, 12, 31), None),
        (date(1970, 1, 2), 12, date(2015, 12, 31), None),
    ],
)
def test_a_short_history_is_cut_in_quarters_and_a_long_one_in_years(first, count, start, quarter):
    marks = checkpoints(first, TODAY)
    assert (len(marks), marks[0].day, marks[0].quarter, marks[-1].day) == (count, start, quarter, TODAY)


def test_axes_and_shades():
    assert [charts.axis([highest]) for highest in (0, 7, 1001)] == [[0, 1], [0, 2, 4, 6, 8], [0, 500, 1000, 1500]]
    days = {TODAY + timedelta(days=offset): count for offset, count in enumerate((0, 1, 2, 3, 500))}
    assert [cell.shade for cell in charts.cells(days)] == [0, 1, 2, 3, 4]


PIECES = st.sampled_from(
    [*"[]()<>`*|\"'&!\\\n ", "- ", "api: ", " (", "[[", "]]", "](", "[x] ", "<u>", "http://a", "x:"]
)


@settings(max_examples=200)
@given(st.lists(PIECES, max_size=25).map("".join))
def test_no_text_becomes_markup_of_its_own(text):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("u", "img")
            assert dict(attributes).keys() <= {"class", "href", "target", "rel", "title", "role", "aria-label"}
            assert dict(attributes).get("href", "#/").startswith(("http://", "#/"))

    report, note = as_html(f"- {text})", labels=["api"]), as_html(text)
    for html in (report, note, snippet(text, text), *diffs.sides(text, f"{text} api")):
        Reader().feed(str(html))
