"""Finds the sentence in which an author said what a change is for. It quotes, and never rewords."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from engineer_brain.core.records.activity import Commit
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.markdown import block_tokens
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.insight.changes.change import Change
from engineer_brain.search.analysis import STOP_WORDS, terms

ImpactSource = Literal["user", "changelog", "pull_request", "commit"]

_READ_CHARACTERS = 6000
_SHORTEST, _LONGEST = 30, 320  # characters
_FEWEST_NEW_WORDS = 3
_LEAST_SCORE = 0.5
_USES_OF_BOILERPLATE = 3

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(details|summary|picture|table)\b.*?(?:</\1>|\Z)", re.DOTALL)
_NO_PROSE_LINE = re.compile(
    r"""^[ \t]*(?:
        [A-Z][\w-]*-(?:[Bb]y|Id|URL|to|Session):\ .*                                    # a trailer
      | (?:Reviewers?|Reviewed\ By|Approved\ by|Refs?|Bug|Assisted|See|Test\ Plan):.*(?:\n.*<\S+@\S+>.*)*
      | (?:[-*]\ )?(?i:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|part\ of|see):?\ (?:\#\d+|https?:\S+|[A-Z]+-\d+)[.,]?
      | (?:Merge\ (?:pull\ request|PR)|See\ merge\ request)\ .*
      | [-*]\ \[[\ xX]\].*                                                             # a checklist
      | .*\bGenerated\ (?:with|by)\ \[?[A-Z].*
    )[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_HEADING_OF_WHY = re.compile(r"(?i)\b(?:why|motivation|problem|rationale|context|impact)\b")
_HEADING_OF_PROCESS = re.compile(
    r"(?i)\b(?:test\w*|check\w*|verif\w+|validation|next steps|to-?do|screenshots?|notes?|review\w*|related|issues?)\b"
)
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)\s]*\)")
_PULL_ADDRESS = re.compile(r"https://\S+/(?:pull|issues|merge_requests)/(\d+)(?![\w/#])")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)\s+(?=[A-Z`\"(])")
_REFERS_BACK = re.compile(r"(?i)(?:it|they|these|that|those|instead|now|so|but|(?:to \w+|because of|with) this)\b")
_CUES = (
    # It says what can now be done, what got better, or why.
    (1.5, r"\b(?:allows?|allowing|enabl(?:es|ing)|lets|letting|so that|can now|now can|possible to|no longer)\b"),
    (1.5, r"\d ?(?:%|[x×]\b|times\b)|\b(?:faster|speeds? up|reduc(?:es|ing)|sav(?:es|ing)|avoid(?:s|ing))\b"),
    (1.0, r"\b(?:because|in order to|so (?:we|you|it|they|users)|prevents?|instead of|rather than|useful|helps?)\b"),
    (0.7, r"\b(?:previously|before|until now|used to|now|users?|customers?|applications?|goal|purpose)\b"),
    (0.7, r"(?:^|\. )(?:this (?:\w+ )?|it )?(?:adds?|introduces?|implements?|makes?|provides?|improves?)\b"),
    # It is an aside, a doubt, or a remark to the reviewer.
    (-1.5, r"^(?:however|and|then|note|additionally|otherwise|for ex|where|there (?:is|are))|\b(?:also|only)\b"),
    (-1.5, r"\bI(?:'\w+)?\b|\b(?:maybe|probably|not sure|hopefully|todo|for now|still|not yet|will be|later)\b"),
    (-1.5, r"\b(?:follow(?:s|[- ]?up)|next (?:pr|patch|commit)|future|review\w*|label\w+|tests?|docs|lint\w*)\b"),
    (-3.0, r"\b(?:thanks|latter|downside|initially|originally|(?:is|be) fine|documentation for)\b|(?:^|\s)@\w"),
    # It cannot stand alone.
    (-0.7, r"#\d|\b(?:equivalent|the same|as before|those)\b|[^.!]$"),
    (-3.0, r"https?://|\b(?:the following|as follows|below|above|like (?:so|this)|see|[0-9a-f]{8,})\b"),
    (-3.0, r"(?:[?:,]|\.\.\.|\b(?:while|and|or|but|with|the|of|to))$"),
)
_CUE_PATTERNS = tuple((points, re.compile(pattern, re.IGNORECASE)) for points, pattern in _CUES)
_COMMON_TERMS = frozenset(terms(" ".join([*STOP_WORDS, "add adds support pr patch commit change new implement"])))


class Impact(NamedTuple):
    """What a piece of work did for anyone, in its author's words."""

    text: str
    source: ImpactSource


class _Sentence(NamedTuple):
    text: str
    place: int
    """How many sentences come before it. Authors tend to open with the point."""
    is_under_why: bool


class ImpactFinder:
    """Quotes from the descriptions of one period's changes. A line that several of them share is a template's."""

    def __init__(self, changes: Iterable[Change]) -> None:
        uses = Counter[str]()
        for change in changes:
            uses.update({line.strip() for line in change.description[:_READ_CHARACTERS].splitlines()})
        self._boilerplate = set()
        for line, count in uses.items():
            if count >= _USES_OF_BOILERPLATE and len(line) >= _SHORTEST and not line.startswith(("#", "<!--", "```")):
                self._boilerplate.add(line)

    def quote(self, change: Change, changelog_entry: str = "") -> Impact | None:
        """Return the sentence that best says why the change was made, or None if none adds to its title.

        A changelog is written for users, so its entry comes first unless it only repeats the title.
        """
        if announced := _opening_of(changelog_entry, change.title):
            return Impact(announced, "changelog")
        texts = [Impact(commit.body, "commit") for commit in _commits_about(change)]
        if change.lead and change.lead.merge:
            texts.insert(0, Impact(change.lead.merge.description, "pull_request"))
        if change.pull:
            texts.insert(0, Impact(change.pull.description, "pull_request"))
        for text, source in texts:
            scores = {sentence.text: _score(sentence, change.title) for sentence in self._sentences(text)}
            best = max(scores, key=lambda sentence: scores[sentence], default="")
            if scores.get(best, 0) >= _LEAST_SCORE:
                return Impact(best, source)
        return None

    def _sentences(self, description: str) -> Iterator[_Sentence]:
        text = _NO_PROSE_LINE.sub("", _HIDDEN.sub("", description[:_READ_CHARACTERS].replace("\r\n", "\n")))
        text = "\n".join(line for line in text.split("\n") if line.strip() not in self._boilerplate)
        place = 0
        for paragraph, is_under_why in _paragraphs(text):
            plain = _PULL_ADDRESS.sub(r"#\1", _LINK.sub(r"\1", paragraph)).replace("**", "")
            previous = ""
            for sentence in _SENTENCE_END.split(one_line(plain)):
                if not _REFERS_BACK.match(sentence) or not place:
                    yield _Sentence(sentence, place, is_under_why)
                elif previous:
                    yield _Sentence(f"{previous} {sentence}", place, is_under_why)
                previous = sentence
                place += 1


def _opening_of(entry: str, title: str) -> str | None:
    """Return as many whole sentences of a changelog's entry as fit, if they say clearly more than the title."""
    opening = ""
    for sentence in _SENTENCE_END.split(one_line(entry)):
        if sentence.endswith(":") or len(opening) + len(sentence) > _LONGEST:
            break
        opening = f"{opening} {sentence}".strip()
    if len(_own_terms(opening) - _own_terms(title)) < 2 * _FEWEST_NEW_WORDS or find_secrets(opening):
        return None
    return opening


def _commits_about(change: Change) -> list[Commit]:
    """Return the commits whose subjects say much the same as the change's title. Others tell of a detail."""
    if len(change.commits) == 1:
        return list(change.commits)
    title = _own_terms(change.title)
    about = []
    for commit in change.commits:
        subject = _own_terms(commit.subject)
        if 2 * len(title & subject) > max(len(title), len(subject)):
            about.append(commit)
    return sorted(about, key=lambda commit: commit is not change.lead)


def _own_terms(text: str) -> set[str]:
    return set(terms(text)) - _COMMON_TERMS


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the paragraphs of prose, each with whether its heading asks why.

    Lists are left out: they hold steps, or the subjects of squashed commits.
    """
    heading = ""
    tokens = block_tokens(text)
    for opening, token in pairwise(tokens):
        if opening.type == "heading_open":
            heading = token.content
        elif opening.type == "paragraph_open" and opening.level == 0:
            is_under_why = bool(_HEADING_OF_WHY.search(heading))
            if is_under_why or not _HEADING_OF_PROCESS.search(heading):
                yield token.content, is_under_why


def _score(sentence: _Sentence, title: str) -> float:
    """Return how well a sentence would stand alone under the title, as the reason for the change."""
    text = sentence.text
    if not _SHORTEST <= len(text) <= _LONGEST or text.count("`") % 2 or find_secrets(text):
        return 0
    own_terms = _own_terms(text)
    title_terms = _own_terms(title)
    is_prose = not STOP_WORDS.isdisjoint(text.lower().split())
    if not is_prose or len(own_terms - title_terms) < _FEWEST_NEW_WORDS:
        return 0
    shared_terms = len(own_terms & title_terms)
    cues = [points for points, cue in _CUE_PATTERNS if cue.search(text)]
    says_why = any(points > 0 for points in cues) or sentence.is_under_why
    if not says_why and (sentence.place > 0 or not shared_terms):
        return 0  # only an opening sentence can be taken to describe the whole
    position = 0.5 * sentence.is_under_why + max(-1.5, 0.8 - 0.25 * sentence.place)
    return sum(cues) + position + 0.3 * min(2, shared_terms) - 0.15 * text.count("`") / 2
