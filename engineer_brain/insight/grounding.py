"""Checks a model's words against the facts that it was given. It compares words, and cannot judge what they mean."""

import re
from itertools import pairwise
from typing import Literal

from engineer_brain.core.text.escaping import is_invisible
from engineer_brain.search.analysis import STOP_WORDS, terms, written_words

Fault = Literal["markup", "figure", "name", "dropped", "added", "status"]

_MARKUP = re.compile(r"[<>*\[\]{}|`~\\@#_\n\r]|:[a-z_]+:|^\s*(?:[-+•]|\d+[.)])\s|[\u2600-\u27bf\U0001f000-\U0001faff]")
_QUOTED = re.compile(r"""(?<!\w)["'`“‘«](.+?)["'`”’»](?!\w)""")
_CITATION_MARKS = re.compile(r" (?:\[[\d, ]+\])+(?=\.?$)")
_PUNCTUATION = ".,;:!?()\"'`“”‘’«»…"
_CODE_NAME = re.compile(r"\w[._@]\w|://|^--\w|^[#@]\w|-\d")
_NUMBER = re.compile(r"\d[\d,]*")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)
_IMPLIED_NEGATION = re.compile(
    r"\b(?:stop|prevent|disallow|forbid|avoid|reject|refus|block|skip|instead|rather)\w*", re.IGNORECASE
)
_CLAUSE_END = re.compile(r"[.,;:!?]\s|\n| (?:but|because|so) ")
_MONTHS = "January February March April May June July August September October November December"
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_SMALL_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_DIGITS = {word: str(value) for value, word in enumerate(_SMALL_NUMBERS.split())} | {"single": "1"}
_QUANTITY = re.compile(
    r"(?:thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand|[mb]illion)s?|percent|twice|half|halv(?:e|ed|ing)"
    r"|(?:doubl|tripl|quadrupl)(?:e|ed|ing)|\w+fold|first|third|fourth|fifth|tenth"
)
_WORDS_TO_UNIT = 3  # "5 failed webhook retries"

_LINKING_TERMS = frozenset(
    terms("""add also after by change continue get going go keep kept made make need new next now out plan set so
    start still support today up update use via while work""")
)
"""What a sentence may gain without saying more."""
_QUALIFIERS = frozenset(
    terms("review authored contribution backport revert blocked flagged failing draft progress uncommitted conflict")
)
"""These say whose work it is, or what holds it up."""
_DECISIVE = frozenset(
    terms("""merged shipped released deployed launched approved production
    removed deleted dropped reverted enabled disabled increased decreased raised lowered broke""")
)
"""One of these says how far the work got, or which way it went."""
_PRAISE = frozenset(
    terms("""successfully significantly greatly dramatically fully completely seamlessly major critical robust
    faster safer reliable""")
)
_PIVOTS = ("with", "to", "from", "into", "than", "instead", "before", "after")
"""What stands on one side of these cannot change places with what stands on the other."""
_FINISHED = re.compile(r"\w{2,}[^e]ed|(?:re)?(?:done|built|made|wrote|written)|complete|sent|got|ran|ready|live|now")
_STILL_OPEN = frozenset({"worked", "started", "continued", "planned", "blocked", "opened"})
_PRESENT_STATE = frozenset({"is", "are", "has", "can"})
_UNDER_WAY = re.compile(r"\w{2,}ing|will|ll|next|plan|still|progress|review|open|draft|blocked|conflicts?|needs?")
_LEAST_KEPT = 0.6
_LEAST_SUPPORTED = 0.5
_SPARE_TERMS = 2
_TERMS_PER_SPARE_TERM = 5


def invention_in(wording: str, facts: str) -> Fault | None:
    """Return what kind of thing `wording` has that `facts` lack: markup, a figure or a name."""
    if set(_MARKUP.findall(wording)) - set(_MARKUP.findall(facts)) or any(map(is_invisible, wording)):
        return "markup"
    known = {token.casefold() for token in _tokens(facts)}
    known |= {token.partition("(")[0] for token in known}  # a function may be named without its arguments
    for token in _tokens(wording):
        if token.casefold() in known:
            continue
        if _is_figure(token):
            return "figure"
        if _CODE_NAME.search(token) or "/" in token:
            return "name"
    if _changes_a_unit(wording, facts):
        return "figure"
    if any(quoted.casefold().rstrip(".,") not in facts.casefold() for quoted in _QUOTED.findall(wording)):
        return "name"
    if not _proper_terms(wording) <= set(terms(facts)):
        return "name"
    return None


def rewording_fault(wording: str, original: str, *, finished: bool) -> Fault | None:
    """Return why `wording` cannot stand for `original`, or None if it says the same, as far as words show."""
    if fault := invention_in(wording, original):
        return fault
    if _opens_with_a_name(wording, original):
        return "name"
    before, after = _content_terms(original), _content_terms(wording)
    exact = {token for token in _tokens(original) if _is_figure(token) or _CODE_NAME.search(token)}
    if not exact <= set(_tokens(wording)) or not before & _QUALIFIERS <= after:
        return "dropped"
    if _figures_by_shape(wording) != _figures_by_shape(original):
        return "figure"
    if len(before & after) < _LEAST_KEPT * len(before):
        return "dropped"
    if _changes_status(wording, original, finished=finished) or _swaps_sides(wording, original):
        return "status"
    new_terms = after - before - _LINKING_TERMS
    if new_terms & _PRAISE or len(new_terms) > _SPARE_TERMS + len(before) // _TERMS_PER_SPARE_TERM:
        return "added"
    return None


def is_supported(statement: str, passages: str) -> bool:
    """Return whether a statement invents no figure, name or negation, and takes most of its words from `passages`."""
    statement = _with_iso_dates(statement, passages)
    if _NEGATION.search(statement) and not _NEGATION.search(passages):
        return False
    if invention_in(statement, passages) or _contradicts(statement, passages):
        return False
    said = _content_terms(statement)
    shared = said & _content_terms(passages)
    return bool(shared) and len(shared) >= _LEAST_SUPPORTED * len(said)


def plain_text(wording: str, facts: str) -> str:
    """Return a model's words without what it adds from habit: backticks, citation marks and typographic spacing."""
    if "`" not in facts:
        wording = wording.replace("`", "")
    marks = _CITATION_MARKS.search(wording)
    if marks and marks[0] not in facts:
        wording = wording.replace(marks[0], "")
    return wording.strip().replace("\u2011", "-").replace("\u202f", " ")


def _with_iso_dates(statement: str, passages: str) -> str:
    """Return the statement with the passages' dates as they have them: 2026-08-12 for "August 12" or "Aug 2026"."""
    for date in _ISO_DATE.finditer(passages):
        year, name = date[1], _MONTHS.split()[int(date[2]) - 1]
        month = f"(?:{name}|{name[:3]})"
        day = f"{int(date[3])}(?:st|nd|rd|th)?"
        written = rf"(?:{month} {day}|{day} {month})(?:,? {year})?|(?<!\d )(?<!\d\w\w ){month} {year}|(?<=[Ii]n ){year}"
        statement = re.sub(rf"\b(?:{written})\b(?!-|,? \d{{4}})", f"{date[0]},", statement)
    return statement


def _contradicts(statement: str, passages: str) -> bool:
    """Return whether the statement reverses a clause that is closest to it, or asserts what that clause denies."""
    said = _content_terms(statement)
    shared = {clause: len(said & _content_terms(clause)) for clause in _CLAUSE_END.split(passages)}
    most = max(shared.values())
    for clause in shared:
        if shared[clause] < most:
            continue
        if _swaps_sides(statement, clause):
            return True
        if (negation := _NEGATION.search(clause)) and not _count_negations(statement):
            denied = _content_terms(clause[negation.end() :])
            if denied and len(denied & said) >= _LEAST_SUPPORTED * len(denied):
                return True
    return False


def _count_negations(text: str) -> int:
    return len(_NEGATION.findall(text)) + len(_IMPLIED_NEGATION.findall(text))


def _swaps_sides(wording: str, original: str) -> bool:
    """Return whether two things have changed places, as in "replaced B with A" for "replace A with B"."""
    for pivot in _PIVOTS:
        old_left, _, old_right = map(_content_terms, original.lower().partition(f" {pivot} "))
        new_left, _, new_right = map(_content_terms, wording.lower().partition(f" {pivot} "))
        moved_right = (old_left - old_right) & (new_right - new_left)
        moved_left = (old_right - old_left) & (new_left - new_right)
        if moved_right and moved_left:
            return True
    return False


def _opens_with_a_name(wording: str, original: str) -> bool:
    """Return whether a new word is the subject of a new past tense, as in "Robin added the alert"."""
    first, second, *_ = [*written_words(wording.lower()), "", ""]
    is_name = _content_terms(first) - _content_terms(original) - _LINKING_TERMS
    if not is_name or first.endswith(("ing", "ly")) or _FINISHED.fullmatch(first):
        return False
    return second.endswith("ed") and second not in original.lower()


def _tokens(text: str) -> list[str]:
    """Return the words of a text, with small numbers as digits. A ticket, version, path or address is one word."""
    tokens = []
    for written in re.split(r"[\s—–]+", text):
        word = re.sub(r"['’]s$", "", written.strip(_PUNCTUATION))
        is_whole = _CODE_NAME.search(word) or "/" in word
        for part in [word] if is_whole else word.split("-"):
            if part:
                tokens.append(_DIGITS.get(part.lower(), part))
    return tokens


def _is_figure(token: str) -> bool:
    return any(char.isnumeric() for char in token) or bool(_QUANTITY.fullmatch(token.lower()))


def _figures_by_shape(text: str) -> list[str]:
    """Return the figures, with those of one shape in their order. "From 5 to 30" differs from "from 30 to 5"."""
    figures = dict.fromkeys(token.casefold() for token in _tokens(text) if _is_figure(token))
    return sorted(figures, key=lambda figure: re.sub(r"\d+", "0", figure))


def _changes_a_unit(wording: str, facts: str) -> bool:
    """Return whether a number counts something else than in the facts, as 5 hours for 5 minutes."""
    counted = _what_numbers_count(facts)
    tokens = _tokens(wording)
    for index, token in enumerate(tokens):
        following = tokens[index + 1 : index + 1 + _WORDS_TO_UNIT]
        if token not in counted or not following or following[0].lower() in STOP_WORDS:
            continue
        if counted[token].isdisjoint(terms(" ".join(following))):
            return True
    return False


def _what_numbers_count(text: str) -> dict[str, set[str]]:
    """Return the terms that directly follow each number in a clause."""
    counted: dict[str, set[str]] = {}
    for clause in re.split(r"[.,;:]\s|\n", text):
        for token, following in pairwise(_tokens(clause)):
            if _NUMBER.fullmatch(token) and following.lower() not in STOP_WORDS:
                counted.setdefault(token, set()).update(terms(following))
    return counted


def _proper_terms(text: str) -> set[str]:
    """Return the terms of the words with a capital that no sentence's start explains."""
    found: set[str] = set()
    for sentence in re.split(r"[.!?:;]\s+", text):
        for index, word in enumerate(written_words(sentence)):
            telling = word if index else word[1:]
            if telling != telling.lower() and word != "I":
                found.update(terms(word))
    return found


def _content_terms(text: str) -> set[str]:
    words = written_words(" ".join(_tokens(text)))
    return set(terms(" ".join(word for word in words if word.lower() not in STOP_WORDS)))


def _changes_status(wording: str, original: str, *, finished: bool) -> bool:
    """Return whether the wording gains or loses a negation, or gives the work another state or direction."""
    is_negation_changed = bool(_NEGATION.search(wording)) != bool(_NEGATION.search(original))
    if is_negation_changed and _count_negations(wording) != _count_negations(original):  # "stopped" may say "don't"
        return True
    if (_content_terms(wording) - _content_terms(original)) & _DECISIVE:
        return True
    new_words = set(written_words(wording.lower())) - set(written_words(original.lower()))
    if finished:
        return not new_words.isdisjoint({"will", "ll"})
    if new_words & _PRESENT_STATE and not any(map(_UNDER_WAY.fullmatch, written_words(wording.lower()))):
        return True
    return any(_FINISHED.fullmatch(word) for word in new_words - _STILL_OPEN)
