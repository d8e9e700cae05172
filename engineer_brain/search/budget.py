"""Keeps a list of results within a number of tokens. No tokenizer is run."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")

BYTES_PER_TOKEN = 3  # less than prose gets, since paths and hashes split into short tokens
_WIDTHS = (160, 100, 60, 30)


def tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def fit(
    results: Sequence[Result],
    budget: int,
    render: Callable[[list[Result]], str],
    shortened: Callable[[Result, int], Result],
) -> list[Result]:
    """The first results whose rendering fits, and the next one too if it does with a snippet of fewer characters."""
    count = bisect_right(range(1, len(results) + 1), budget, key=lambda count: tokens(render(list(results[:count]))))
    kept = list(results[:count])
    attempts = ([*kept, shortened(result, width)] for result in results[count : count + 1] for width in _WIDTHS)
    return next((attempt for attempt in attempts if tokens(render(attempt)) <= budget), kept)
