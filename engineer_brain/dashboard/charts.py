"""The arithmetic of the charts. They are drawn in `pages/charts.html.j2`."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

SHADES = 4


@dataclass(frozen=True)
class CalendarCell:
    """One day in the calendar of commits, whose columns are weeks."""

    day: date
    commits: int
    column: int
    row: int
    shade: int
    """0 for no commits, up to `SHADES`."""


def axis(values: Iterable[float]) -> list[int]:
    """Return round ticks from zero to the highest value or just above it, in at most four steps."""
    highest = max(1, *values, 1)
    power = 10 ** max(0, math.floor(math.log10(highest / 4)))
    for factor in (1, 2, 5, 10):
        step = power * factor
        if step * 4 >= highest:
            break
    return list(range(0, step * math.ceil(highest / step) + 1, step))


def cells(days: Mapping[date, int]) -> list[CalendarCell]:
    """Return a cell for each of `days`, which start on a Monday."""
    active_counts = sorted(commits for commits in days.values() if commits)
    grid = []
    for index, (day, commits) in enumerate(days.items()):
        column, row = divmod(index, 7)
        grid.append(CalendarCell(day, commits, column, row, _shade(commits, active_counts)))
    return grid


def _shade(commits: int, active_counts: list[int]) -> int:
    """Return a day's shade by its rank among the active days, so that one huge day does not pale the rest."""
    if not commits:
        return 0
    if active_counts[0] == active_counts[-1]:
        return 2
    return 1 + SHADES * bisect_left(active_counts, commits) // len(active_counts)


def month_starts(grid: list[CalendarCell]) -> list[CalendarCell]:
    """Return the first Monday of each month that has room for its name."""
    starts = []
    for cell in grid:
        is_first_monday = cell.row == 0 and cell.day.day <= 7
        if is_first_monday and cell.column < grid[-1].column:
            starts.append(cell)
    return starts


def months(days: Mapping[date, int]) -> dict[date, list[int]]:
    """Return the commits of each day, by month."""
    by_month: dict[date, list[int]] = {}
    for day, commits in days.items():
        by_month.setdefault(day.replace(day=1), []).append(commits)
    return by_month


def percent(part: float, whole: float) -> str:
    """Return a share as an SVG length, so that a chart stretches while its text keeps its size."""
    return f"{100 * part / (whole or 1):.2f}%"
