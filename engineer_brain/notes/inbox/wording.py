"""What the English wording of a captured line says about its kind."""

import re
from typing import Literal

Section = Literal["done", "plan", "blocker"]
CaptureKind = Literal["done", "plan", "blocker", "win", "learning", "thought"]
LineKind = CaptureKind | Literal["drop"]

_SPELLINGS: dict[LineKind, str] = {
    "done": "done did yesterday",
    "plan": "plan planned todo next today tomorrow",
    "blocker": "blocker blocked blocking stuck",
    "win": "win kudos brag",
    "learning": "learning learned learnt lesson til",
    "thought": "thought note idea",
    "drop": "drop",
}
LABELS = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}

_LABEL = re.compile(r"[*_]{0,2}([A-Za-z]+)[*_]{0,2}[:：][*_]{0,2}(?![:/])\s*")
_TICKET = r"(?:[a-z][a-z0-9]{1,9}-\d+|[#!]\d+)"
_WHEN = r"yesterday|today|tomorrow|this (?:morning|afternoon)|last night|on \w+day"
_LEAD_IN = rf"(?:(?:{_TICKET}|{_WHEN}|i|we|just|also|finally|have|am|are|still)(?:'ve|'m|'re)?\b[:,]?\s+)*"
_PAST = (
    r"(?!(?:need|embed|seed|speed|feed|shed|proceed|exceed|based|related|unused|nested|distributed)\b)"
    r"(?:\w+-)?\w{2,}ed"
    r"|did|wrote|rewrote|ran|reran|met|built|rebuilt|led|gave|took|spent|made|found|sent|cut|got|had|went|spoke|sat"
    r"|taught|brought|caught|dug|drew|began|broke|held|kept|left|paid|saw|told|threw|set up"
    r"|read (?:the|a|up)|couldn't|1:1s? with|was on[- ]?call|on[- ]?call"
)
_TASKS = (
    "add|ask|book|check|clean up|continue|deploy|draft|finish|fix|follow up|investigate|look (?:at|into)|meet|merge"
    "|migrate|pair|ping|prepare|refactor|release|remove|review|ship|start|talk|test|update|upgrade|work on|write"
)
_UNDER_WAY = "continu|debugg|finish|fix|investigat|look|pair|prepar|review|start|test|work|writ"
_IS = r"(?:is|are|was|were|has|have|can|can't|cannot|should|must|seems?|needs?|will|won't|don't|doesn't|went|failed)\b"
# The first that fits decides.
_SIGNS: tuple[tuple[CaptureKind, str], ...] = (
    ("thought", rf"^(?:maybe|perhaps|what if|i wonder|i think)\b|\?$|^{_LEAD_IN}(?:decided|decision|agreed)\b"),
    ("learning", rf"^{_LEAD_IN}(?:til|learn(?:ed|t)|reali[sz]ed|discovered that|found out|(?:it )?turn(?:s|ed) out)\b"),
    ("done", rf"^{_LEAD_IN}(?:unblocked|no longer (?:blocked|waiting|stuck))\b"),
    (
        "blocker",
        rf"^{_LEAD_IN}(?:is |got )?(?:blocked(?: (?:on|by|until)\b|$)|stuck\b|waiting (?:on|for)\b"
        r"|awaiting\b|can(?:'|no)t\b|unable to\b"
        r"|need (?:help|access|approval|a review|(?!to )[\w ]{1,40} from)\b|no access\b)"
        r"|\b(?:is|are|am|i'm|we're)(?: still)? (?:blocked (?:on|by|until)|blocking (?:me|us|my|our))\b",
    ),
    (
        "win",
        r"\b(?:got|was|been) promoted\b|\b(?:got|received) (?:\w+ )?(?:kudos|shout-?out|award|praise)\b"
        rf"|\b(?:thanked|praised) me\b|^{_LEAD_IN}won\b(?!')",
    ),
    (
        "plan",
        rf"^{_LEAD_IN}(?:will|(?:i|we)'ll|going to|plan(?:ning)? to|need to|have to|must"
        r"|remember to|todo|next up|up next)\b",
    ),
    ("done", rf"^{_LEAD_IN}(?:{_PAST})\b(?!(?: \S+){{1,2}} {_IS})"),
    ("plan", rf"^{_LEAD_IN}(?:{_TASKS})\b(?!(?: \S+){{0,3}} {_IS})|\btomorrow\b"),
    ("plan", rf"^{_LEAD_IN}(?:{_UNDER_WAY})ing\b(?!(?: \S+){{0,3}} {_IS})"),
    ("done", r"\byesterday\b"),
)
_LITTLE = """
    a about after again all an and are as at be been but by can did do done for from get got has have i in into is it
    its me my no not now of on or our so still that the their them then this to today tomorrow up us was we were will
    with yesterday blocked waiting stuck need finally
"""
_LITTLE_WORDS = frozenset(_LITTLE.split())


def split_label(text: str) -> tuple[LineKind | None, str]:
    """The kind that a leading word such as "blocked:" gives, and the text after it."""
    found = _LABEL.match(text)
    if not found or (word := found[1].casefold()) not in LABELS:
        return None, text
    rest = text[found.end() :]
    return "done" if word == "today" and infer_kind(rest) == "done" else LABELS[word], rest


def infer_kind(text: str) -> CaptureKind:
    """A thought, unless the wording says more: a thought reaches no report."""
    plain = text[:500].casefold().replace("’", "'")
    return next((kind for kind, sign in _SIGNS if re.search(sign, plain)), "thought")


def ends_mid_phrase(text: str) -> bool:
    return text.endswith((",", "&")) or text.rpartition(" ")[2] in _LITTLE_WORDS


def key_words(text: str) -> set[str]:
    """The words that tell one line from another, without their endings."""
    from engineer_brain.search.analysis import stem

    words = re.findall(r"[^\W\d_][^\W_]*-\d+|#\d+|[^\W_]+", re.sub(r"['’]s\b", "", text.casefold()))
    irregular = {"wrote": "write", "written": "write", "ran": "run", "met": "meet", "built": "build", "sent": "send"}
    told = (irregular.get(word, word) for word in words if word not in _LITTLE_WORDS)
    return set(map(stem, told))
