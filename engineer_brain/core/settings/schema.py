"""The settings of `config.toml`. Every setting has a default."""

import re
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from fnmatch import fnmatchcase
from typing import ClassVar

from engineer_brain.core.text.wording import did_you_mean, excerpt

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
READABLE_FILES = ("changelogs", "manifests")
_LONGEST_SHAPE = 500


class SettingError(Exception):
    """A mistake in one setting. The reader adds the file and the line."""

    def __init__(self, key: str, problem: str, fix: str) -> None:
        super().__init__(f"{key} {problem}")
        self.key = key
        self.fix = fix


def _number(default: int, low: int = 1, high: int = 100_000) -> int:
    """Return a whole-number setting. The reader and the JSON Schema take its range from the metadata."""
    return field(default=default, metadata={"ge": low, "le": high})


@dataclass(frozen=True)
class Thresholds:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    strong_commits: int = _number(10)
    strong_pull_requests: int = _number(3)
    growing_commits: int = _number(2)
    growing_pull_requests: int = _number(1)
    dormant_days: int = _number(180)
    recent_days: int = _number(30)
    fix_heavy_percent: int = _number(60, high=100)
    fix_heavy_commits: int = _number(5)
    cooling_days: int = _number(30)
    velocity_drop_percent: int = _number(30, high=100)
    velocity_median: int = _number(5)
    stale_goal_days: int = _number(30)
    branch_days: int = _number(14)
    stale_pull_request_days: int = _number(7)
    plan_workdays: int = _number(2, high=1000)


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    authors: tuple[str, ...] = ()
    not_me: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    personal_repos: tuple[str, ...] = ()
    retired_repos: tuple[str, ...] = ()
    gone_repos: tuple[str, ...] = ()
    long_lived_branches: tuple[str, ...] = ()
    tool_branches: tuple[str, ...] = ()
    tool_messages: tuple[str, ...] = ()
    merge_messages: tuple[str, ...] = ()
    read_files: tuple[str, ...] = ()
    git_timeout: int = _number(20, high=3600)
    workdays: tuple[str, ...] = WEEKDAYS[:5]
    standup_time: str = ""
    fiscal_year_start: int = _number(1, high=12)
    pin: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    services: bool = True
    owners: tuple[str, ...] = ()
    assistant_usage: bool = False
    semantic: bool = True
    thresholds: Thresholds = field(default_factory=Thresholds)

    def __post_init__(self) -> None:
        if not self.workday_numbers:
            raise SettingError("workdays", "needs at least one day", "Name your days, or delete the line.")
        _ = self.standup_at  # raises if it is no time
        for kind in self.read_files:
            if kind not in READABLE_FILES:
                fix = f"{did_you_mean(kind, READABLE_FILES)}Choose from {', '.join(READABLE_FILES)}."
                raise SettingError("read_files", f"holds '{excerpt(kind)}', which is no kind of file to read", fix)
        for shape in self.tool_messages:
            _check_shape("tool_messages", shape)
        for shape in self.merge_messages:
            if not {"title", "number"} & _check_shape("merge_messages", shape).groupindex.keys():
                fix = r"Mark them, as in merge_messages = ['Landed (?P<number>\d+): (?P<title>.+)']."
                raise SettingError("merge_messages", f"holds '{excerpt(shape)}', which has no title or number", fix)

    @property
    def standup_at(self) -> time | None:
        """`standup_time` as a time of day, or None if it is not set."""
        if not self.standup_time:
            return None
        try:
            return _parse_time(self.standup_time)
        except ValueError:
            fix = 'Write it on the 24-hour clock, as in standup_time = "09:30".'
            raise SettingError("standup_time", f"is '{self.standup_time}', which is not a time", fix) from None

    @property
    def workday_numbers(self) -> frozenset[int]:
        """The workdays as `date.weekday` numbers them: Monday is 0."""
        return frozenset(_weekday(name) for name in self.workdays)

    def scans(self, repo: str) -> bool:
        """Return whether `include` and `exclude` let the repository of this name be read."""
        is_included = not self.include or matches_any_pattern(repo, self.include)
        return is_included and not matches_any_pattern(repo, self.exclude)

    def workday(self, start: date, steps: int) -> date:
        """Return the day so many workdays after `start` or, for a negative number, before it."""
        workdays = self.workday_numbers
        step = timedelta(days=1 if steps > 0 else -1)
        day = start
        for _ in range(abs(steps)):
            day += step
            while day.weekday() not in workdays:
                day += step
        return day


def _check_shape(setting: str, shape: str) -> re.Pattern[str]:
    """Return a message shape compiled, or raise `SettingError`."""
    if len(shape) > _LONGEST_SHAPE:
        raise SettingError(setting, f"holds a pattern of over {_LONGEST_SHAPE} characters", "Split it into several.")
    try:
        pattern = re.compile(shape)
    except (re.error, OverflowError, RecursionError) as error:
        fix = r"Put \ before each of ( ) [ ] + * ? that stands for itself, and the whole in 'single quotes'."
        raise SettingError(setting, f"holds '{excerpt(shape)}', which is no regular expression: {error}", fix) from None
    if pattern.match(""):
        raise SettingError(
            setting, f"holds '{shape}', which matches every message", "Give the words that it starts with."
        )
    return pattern


def _parse_time(text: str) -> time:
    """Return the time that `9:30` or `09:30` stands for, or raise `ValueError`."""
    if re.match(r"\d:", text):
        text = f"0{text}"
    if not re.match(r"\d\d:", text):  # Python would read `09.30` as a fraction of a second past nine
        raise ValueError(text)
    return time.fromisoformat(text).replace(tzinfo=None)


def _weekday(name: str) -> int:
    for number, weekday in enumerate(WEEKDAYS):
        if len(name) >= 2 and weekday.startswith(name.lower()):
            return number
    names_several = re.search(r"\w\W+\w", name)
    guess = "" if names_several else did_you_mean(name, WEEKDAYS)
    fix = f'{guess}Name each day on its own, as in workdays = ["mon", "tue"].'
    raise SettingError("workdays", f"holds '{name}', which is not a day", fix)


def matches_any_pattern(path: str, patterns: tuple[str, ...]) -> bool:
    """Return whether a pattern names `path`, a folder above it, or any one part of it."""
    parts = path.casefold().split("/")
    names = set(parts)
    for end in range(2, len(parts) + 1):
        names.add("/".join(parts[:end]))
    for pattern in patterns:
        glob = pattern.casefold().replace("\\", "/").removeprefix("./").strip("/")
        if glob in names or any(fnmatchcase(name, glob) for name in names):
            return True
    return False
