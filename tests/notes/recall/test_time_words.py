from datetime import datetime

import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.notes.recall.time_words import period_in_question, period_of_options

NOW = datetime(2026, 3, 11, 12).astimezone()  # a Wednesday


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("refunds last week", "2026-03-02 2026-03-08"),
        ("last week's refunds", "2026-03-02 2026-03-08"),
        ("refunds in December?", "2025-12-01 2025-12-31"),
        ("refunds in May", "2025-05-01 2025-05-31"),
        ("refunds last March", "2025-03-01 2025-03-31"),
        ("refunds Feb 2024", "2024-02-01 2024-02-29"),
        ("refunds last quarter", "2025-10-01 2025-12-31"),
        ("refunds in Q3", "2025-07-01 2025-09-30"),
        ("refunds in the past two weeks", "2026-02-25 2026-03-11"),
        ("refunds 3 days ago", "2026-03-08 2026-03-08"),
        ("refunds since January", "2026-01-01 None"),
        ("refunds before 2025", "None 2024-12-31"),
        ("refunds on 2026-03-04", "2026-03-04 2026-03-04"),
        ("refunds between November and January", "2025-11-01 2026-01-31"),
    ],
)
def test_a_question_names_its_days(question, days):
    rest, period = period_in_question(question, NOW)
    assert f"{period.since} {period.until}" == days
    assert rest.strip(" ?") == "refunds"


@pytest.mark.parametrize(
    "question",
    [
        "what did May say",
        "who took over after May",
        "who is in May's team",
        "why do ants march",
        "what changed in 2024.1",
        "broken since 3.11",
        "Windows Server 2019",
        "listens on 2049",
        "frozen until Wednesday",
        "the last day of the month",
        '"last week" banner',
        "on 2026-02-30",
    ],
)
def test_what_is_no_date(question):
    assert period_in_question(question, NOW) == (question, None)


def test_an_option_takes_the_whole_of_a_month():
    period = period_of_options("november", "December", NOW)
    assert f"{period.since} {period.until}" == "2025-11-01 2025-12-31"
    with pytest.raises(InputError, match="is after"):
        period_of_options("2026-03-02", "2026-03-01", NOW)
