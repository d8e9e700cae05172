"""Parses a search into a `SearchQuery`, which each database turns into its own syntax. Any text parses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from engineer_brain.core.text.escaping import one_line
from engineer_brain.search.analysis import STOP_WORDS, folded_pieces, is_unspaced, stem, terms, written_words
from engineer_brain.search.period import Period

MAX_WORDS = 64
"""The most words, phrases or kinds that a query keeps, of each. The rest of a pasted page is ignored."""

Phrase = str
"""One term, or several that must be adjacent, with a space between each two."""

_TOKEN = re.compile(
    r"""
    (?P<minus> (?<!\S) - (?=[^\W\d_]|") )?      # a minus that starts a word, before a letter or a quote
    (?:
        (?<![^\s-]) kind:                       # at the start of a word, or after a minus
        (?: "(?P<quoted_kinds>[^"]+)" | (?P<bare_kinds>[^\s"]+) )
      | "(?P<phrase>[^"]*)"
      | (?P<word>[^\s"]+)
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TO_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„＂", '"'))


@dataclass(frozen=True)
class Word:
    """A word of a query, as it was typed and as it is indexed."""

    written: str
    term: Phrase
    """Its stem or, in a script without spaces, two neighbouring characters."""


@dataclass(frozen=True)
class SearchQuery:
    words: tuple[Word, ...] = ()
    """The words that results are ranked by, in the order typed. The words of the phrases are among them."""
    phrases: tuple[Phrase, ...] = ()
    """A result holds all of these."""
    excluded: tuple[Phrase, ...] = ()
    """A result holds none of these."""
    kinds: tuple[str, ...] = ()
    """A result is of one of these, if any is given. Compare by `kind_key`."""
    excluded_kinds: tuple[str, ...] = ()
    text: str = ""
    """The words and phrases as typed, without the filters: the input of the embedding model."""
    period: Period | None = None
    """A result is of these days."""

    @property
    def is_narrowed(self) -> bool:
        """Whether the query has a filter: a phrase, an exclusion, a kind or a period."""
        return bool(self.phrases or self.excluded or self.kinds or self.excluded_kinds or self.period)

    @property
    def has_topic(self) -> bool:
        """Whether it has a phrase, or a word that is no stop word."""
        return bool(self.phrases) or not all(_is_stop_word(word.written) for word in self.words)

    def allows(self, kind: str) -> bool:
        """Return whether a document of this kind may be a result."""
        key = kind_key(kind)
        if key in map(kind_key, self.excluded_kinds):
            return False
        return not self.kinds or key in map(kind_key, self.kinds)


def kind_key(kind: str) -> str:
    """Return the form in which kinds are compared, so that `kind:Decisions` finds a `decision`."""
    return " ".join(terms(kind))


def parse_query(typed: str) -> SearchQuery:
    """Split a query into words, "phrases", -exclusions and `kind:` filters.

    A quote without its pair is ignored. `--force`, `-1` and `re-try` are words, not exclusions.
    """
    wanted: list[str] = []
    phrases: list[Phrase] = []
    excluded: list[Phrase] = []
    kinds: list[str] = []
    excluded_kinds: list[str] = []
    for token in _TOKEN.finditer(one_line(typed).translate(_TO_STRAIGHT_QUOTES)):
        text = token["phrase"] or token["word"] or ""
        kind_list = token["quoted_kinds"] or token["bare_kinds"]
        if kind_list and token["minus"]:
            excluded_kinds += _split_kinds(kind_list)
        elif kind_list:
            kinds += _split_kinds(kind_list)
        elif token["minus"]:
            excluded.append(_to_phrase(text))
        elif text:
            wanted.append(text)
            if token["phrase"]:
                phrases.append(_to_phrase(text))
    text = " ".join(wanted)
    return SearchQuery(
        words=_ranking_words(text),
        phrases=_distinct(phrases),
        excluded=_distinct(excluded),
        kinds=_distinct(kinds),
        excluded_kinds=_distinct(excluded_kinds),
        text=text,
    )


def _split_kinds(kind_list: str) -> list[str]:
    return [kind for kind in kind_list.split(",") if kind_key(kind)]


def _to_phrase(text: str) -> Phrase:
    return " ".join(terms(text)[:MAX_WORDS])


def _distinct(items: list[str]) -> tuple[str, ...]:
    """Return the first `MAX_WORDS` distinct items that are not empty."""
    distinct = dict.fromkeys(item for item in items if item)
    return tuple(distinct)[:MAX_WORDS]


def _ranking_words(text: str) -> tuple[Word, ...]:
    """Return the words of a text without its stop words, unless it has no others."""
    words: list[Word] = []
    for written in written_words(text):
        words += _split_word(written)
    content_words = [word for word in words if not _is_stop_word(word.written)]
    return tuple(content_words or words)[:MAX_WORDS]


def _split_word(written: str) -> Iterator[Word]:
    """Yield a written word as one `Word` or, in a script without spaces, one for each pair of neighbours."""
    all_pieces = folded_pieces(written)
    if len(all_pieces) == 1:
        yield Word(written, stem(all_pieces[0]))
        return
    for unspaced, group in groupby(all_pieces, is_unspaced):
        run = list(group)
        if unspaced and len(run) > 1:
            for first, second in pairwise(run):
                yield Word(first + second, f"{first} {second}")
        else:
            for piece in run:
                yield Word(piece, stem(piece))


def _is_stop_word(written: str) -> bool:
    is_acronym = len(written) > 1 and written.isupper()  # such as `IT` and `US`
    return written.lower() in STOP_WORDS and not is_acronym
