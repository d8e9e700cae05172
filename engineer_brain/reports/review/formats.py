"""A review as Markdown, or as CSV with one row for each piece of work."""

import csv
import io
import re
from collections.abc import Iterator

from engineer_brain.core.services import HOSTS, TRACKERS
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import one_line
from engineer_brain.reports.review.layout import unanswered_services
from engineer_brain.reports.review.record import FinishedTicket, Review, ReviewedPull, ReviewItem

_Row = dict[str, object]

_COLUMNS = (
    *("section", "theme", "repository", "date", "type", "title", "pull_request", "tickets", "shipped_in"),
    *("lines_added", "lines_deleted", "url", "commits"),
)
# After a semicolon too: where that is the list separator, a spreadsheet starts a new cell there.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


def as_markdown(review: Review, templates: Templates) -> str:
    """Return the review as a Markdown page."""
    connected = {name for name, status in review.sources.items() if status != "off"}
    return templates.render(
        "quarterly.md.j2",
        it=review,
        silent=unanswered_services(review),
        has_host=not connected.isdisjoint(HOSTS),
        has_tracker=not connected.isdisjoint(TRACKERS),
    )


def as_csv(review: Review) -> str:
    """Return the review as CSV, with no cell that a spreadsheet would run as a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in (*_change_rows(review), *_other_rows(review)):
        writer.writerow({column: _safe_cell(value) for column, value in row.items()})
    return text.getvalue()


def _change_rows(review: Review) -> Iterator[_Row]:
    for theme in review.themes:
        for item in theme.all_items:
            yield _change_row("accomplishment", item, theme.title)
    for section, groups in (("release", review.releases), ("collaboration", review.collaboration)):
        for group in groups:
            for item in group.all_items:
                yield _change_row(section, item)
    for item in review.in_flight:
        yield _change_row("in_flight", item)


def _other_rows(review: Review) -> Iterator[_Row]:
    """Yield a row for each review, ticket and note, and for each source that was not checked."""
    for pull in review.reviews:
        yield _service_row("review", pull) | {
            "repository": pull.repo,
            "type": pull.verdict,
            "pull_request": pull.number,
        }
    for ticket in review.tickets:
        yield _service_row("ticket", ticket) | {"tickets": ticket.key}
    for note in (*review.wins, *review.learnings, *review.captured):
        mark = "unconfirmed" if note.unconfirmed else None
        yield {"section": note.kind, "date": note.date, "type": mark, "title": note.text}
    for repo in review.not_checked:
        yield {"section": "not_checked", "repository": repo}
    for service in unanswered_services(review):
        yield {"section": "not_checked", "title": service}


def _service_row(section: str, item: ReviewedPull | FinishedTicket) -> _Row:
    return {"section": section, "date": item.date, "title": item.title, "url": item.link.url}


def _change_row(section: str, item: ReviewItem, theme: str | None = None) -> _Row:
    row: _Row = {
        "section": section,
        "theme": theme,
        "repository": item.repo,
        "date": item.date,
        "type": item.type if item.kind == "work" else item.kind,
        "title": item.title,
        "pull_request": item.number,
        "tickets": " ".join(item.tickets),
        "shipped_in": item.tag,
        "lines_added": item.lines_added,
        "lines_deleted": item.lines_deleted,
        "url": item.links[0].url if item.links else None,
        "commits": " ".join(item.commits),
    }
    # Releases and collaboration never have their lines counted, so their cells stay empty.
    if item.lines_added is None and section in ("accomplishment", "in_flight"):
        row["lines_added"] = row["lines_deleted"] = "not checked"
    return row


def _safe_cell(value: object) -> str:
    """Return the value on one line, with an apostrophe in front of what a spreadsheet would take for a formula."""
    if value is None:
        return ""
    return _FORMULA.sub(r"\1'", one_line(str(value)))
