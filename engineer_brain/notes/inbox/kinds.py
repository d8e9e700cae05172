"""The kinds of captured line, and how a leading word or the English wording tells them apart."""

import re
from collections.abc import Container
from typing import Literal, get_args

Section = Literal["done", "plan", "blocker"]
CaptureKind = Literal["done", "plan", "blocker", "win", "learning", "decision", "thought"]
LineKind = CaptureKind | Literal["drop"]
SECTIONS: tuple[Section, ...] = get_args(Section)
"""The parts of a standup, in their order."""
UNREPORTED = ("decision", "thought")
"""The kinds that no report shows."""

_SPELLINGS: dict[LineKind, str] = {
    "done": "done did yesterday",
    "plan": "plan planned todo next today tomorrow",
    "blocker": "blocker blocked blocking stuck",
    "win": "win kudos brag",
    "learning": "learning learned learnt lesson til",
    "decision": "decision decided",
    "thought": "thought note idea",
    "drop": "drop",
}


def _kinds_by_label() -> dict[str, LineKind]:
    kinds = {}
    for kind, labels in _SPELLINGS.items():
        kinds.update(dict.fromkeys(labels.split(), kind))
    return kinds


LABELS = _kinds_by_label()
_LABEL = re.compile(r"[*_]{0,2}([A-Za-z]+)[*_]{0,2}[:：][*_]{0,2}(?![:/])\s*")

_TICKET = r"(?:[a-z][a-z0-9]{1,9}-\d+|[#!]\d+)"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHEN = r"yesterday|today|tomorrow|this (?:morning|afternoon|week)|last night|on \w+day"
_LEAD_IN = rf"(?:(?:{_TICKET}|{_WHEN}|i|we|just|also|finally|have|am|are|still)(?:'ve|'m|'re)?\b[:,]?\s+)*"
_WORK = (
    "add|analy[sz]|answer|audit|automat|backfill|benchmark|book|bump|chas|check|clean|clos|complet|configur|creat"
    "|debug|delet|demo|deploy|design|disabl|discuss|document|draft|enabl|finish|fix|follow|handl|help|implement"
    "|improv|interview|investigat|land|launch|look|mentor|merg|migrat|mov|onboard|open|pair|patch|ping|prep|prepar"
    "|present|profil|prototyp|publish|push|rebas|reduc|refactor|releas|remov|renam|renew|replac|repli|reproduc|resolv"
    "|restor|revert|review|roll|rotat|ship|submit|talk|test|triag|unblock|updat|upgrad|verifi|walk|work|wrap"
)
"""The stems of verbs for a piece of work. Any other past tense may be a promise or a mood: "offered", "worried"."""
_WORKED = (
    rf"(?:{_WORK})[bgp]?ed|did|(?:re)?(?:wrote|ran|built)|met|led|gave|spent|sent|cut|spoke|taught|dug|set up|split"
    r"|put up|read (?:the|a|up)|(?:was )?on[- ]?call"
)
_TASKS = (
    "add|ask|book|bump|catch up|chase|check|clean up|continue|deploy|draft|finish|fix|follow up|get|investigate"
    "|look (?:at|into)|meet|merge|migrate|move|pair|pick up|ping|prep|prepare|refactor|release|remove|renew|reply"
    "|review|rotate|run|schedule|send|ship|start|talk|test|update|upgrade|work on|write"
)
_UNDER_WAY = "continu|debugg|do|finish|fix|investigat|look|pair|pick|prepar|review|start|test|work|writ"
_IS = r"(?:is|are|was|were|has|have|can|can't|cannot|should|must|seems?|needs?|will|won't|don't|doesn't|went|failed)\b"
_DECIDED = "decided|agreed|settled on|signed off on|voted"
_SURPRISE = r"turn(?:s|ed) out|(?:didn't|did not|never) (?:know|knew|reali[sz]e)|had no idea|who knew|good to know"
_MEETING = "(?:1:1|1-1|meeting|sync|call|retro|planning|grooming|refinement|session|interview|demo|workshop|review)"
_AHEAD = (
    r"\b(?:tomorrow|tmrw?|tonight|this (?:afternoon|evening)|after lunch|later today|first thing"
    r"|next (?:week|sprint|month)|at \d\d?(?::\d\d)? ?[ap]m"
    rf"|(?:by|before) (?:eod|eow|the end|end of|{_WEEKDAY})|(?<!last )(?<!since ){_WEEKDAY}\b(?!')"
    r"|on (?:the \d\d?(?:st|nd|rd|th)|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d))"
)
_NOT_YET = (
    r"\b(?:not|never|until|till|once|when|if|before|need\w*|hop\w+|try\w*|waiting (?:to|until)|to (?:get|be))\b|n't\b"
)
LIFTED = (
    rf"^(?:(?!{_NOT_YET}).)*?"
    r"\b(?:unblocked|no longer (?:blocked|waiting|stuck)|came through|(?:is|are|was|got) (?:now )?resolved)\b"
)
_HELD = r"(?: still)? (?:blocked|stuck|stalled|on hold|held up|blocking (?:me|us|my|our))\b"

# The first that fits decides. A line's opening outranks what it says in passing: "Fixed the tests that are failing".
# Measure any change with benchmarks/capture_kinds.py.
_RULES: tuple[tuple[CaptureKind, str], ...] = (
    ("thought", r"^(?:maybe|perhaps|what if|(?:i )?wonder(?:ing)?|i think|feels? like|not sure|might|could we)\b|\?$"),
    (
        "decision",
        rf"^decision\b|^{_LEAD_IN}(?:{_DECIDED}|chose|picked(?! up)|opted|(?:going|went|sticking|staying) with"
        r"|not going to|won't be)\b|^(?:we'll|we will|we're|we are) [^,.;]*\b(?:instead of|rather than)\b",
    ),
    (
        "learning",
        rf"^{_LEAD_IN}(?:til|learn(?:ed|t)|reali[sz]ed|discovered|found out|apparently|huh|gotcha|fun fact"
        rf"|{_SURPRISE})\b",
    ),
    (
        "blocker",
        rf"^{_LEAD_IN}(?:is |got )?(?:blocked(?: (?:on|by|until)\b|$)|stuck\b|waiting (?:on|for|until)\b"
        r"|awaiting\b|can(?:'|no)t\b|unable to\b|locked out\b"
        r"|need (?:help|access|approval|a review|(?!to )[\w ]{1,40} from)\b|no access\b)"
        rf"|\b(?:am|i'm|we're|we are){_HELD}",
    ),
    (
        "win",
        rf"^{_LEAD_IN}(?:(?:got|was|been) (?:promoted|nominated|praised)|won(?!')"
        r"|(?:got|received) (?:\S+ ){0,2}(?:award|praise|thank-you|thanks|kudos|shout-?out))\b",
    ),
    (
        "plan",
        rf"^{_LEAD_IN}(?:will|(?:i|we)'ll|going to|gonna|plan(?:ning)? to|(?:need|have|want|got) to|gotta|must"
        r"|should(?! we)|remember to|don't forget|todo|next up|up next)\b",
    ),
    (
        "done",
        rf"^{_LEAD_IN}(?:{_WORKED})\b(?! not\b| nothing| like\b|(?: \S+){{1,2}} {_IS})|{LIFTED}"
        rf"|^(?!.*{_AHEAD})(?:had an? )?(?:design |code |team |quick )?{_MEETING} w(?:ith\b|/)",
    ),
    ("decision", rf"(?<!not )(?<!nothing )\b(?:{_DECIDED})\b|\b(?:from now on|going forward|final call)\b"),
    ("learning", rf"\b(?:{_SURPRISE})\b"),
    (
        "blocker",
        rf"\b(?:is|are){_HELD}|\b(?:is|are)(?: still)? (?:down(?! (?:from|to|by|\d))|red|broken|failing)\b"
        r"|\b(?:locked out|don't have access|still (?:no|waiting))\b"
        r"|(?:\bso|\band|,) (?:i |we )?can(?:'|no)t\b|\bcan(?:'|no)t\b.*\buntil\b",
    ),
    (
        "win",
        r"\b(?:kudos|shout-?out|shouted (?:me )?out|praised|thanked me|nominated|exceeds expectations)\b"
        r"|\b(?:talk|paper|proposal|promo\w*) (?:was |got )?(?:accepted|approved)\b"
        r"|\b(?:said|told me|called)\b.*\b(?:best|great|loved?|saved|excellent|clearest)\b",
    ),
    ("done", rf"^(?:{_TICKET}|the(?: \S+){{1,2}}) (?:is|are) (?:done|merged|shipped|deployed|live)[.!]?$"),
    ("plan", rf"^{_LEAD_IN}(?:{_TASKS}|(?:{_UNDER_WAY})ing)\b(?!(?: \S+){{0,3}} {_IS})"),
    ("plan", rf"^(?!.*\b(?:was|were|went)\b).*{_AHEAD}"),
)

# A line typed into the file has no stored kind, and has always been reported as work if it opens in the past tense.
_TYPED_WORK = (
    rf"^{_LEAD_IN}(?!promised|offered|volunteered|(?:[ns]e|emb|spe|fe|sh)ed\b|based|related|unused)"
    r"(?:(?:\w+-)?\w{2,}ed|took|made|found|got|had|went|sat|brought|caught|drew|began|broke|held|kept|left|paid|saw)"
    rf"\b(?! (?:of|about)\b|(?: \S+){{1,2}} {_IS})"
)


def first_section(words: Container[str]) -> Section | None:
    """Return the first part of the standup that is among `words`."""
    for section in SECTIONS:
        if section in words:
            return section
    return None


def split_label(text: str) -> tuple[LineKind | None, str]:
    """Return the kind that a leading word such as "blocked:" gives, and the text after it."""
    label = _LABEL.match(text)
    if not label:
        return None, text
    word = label[1].casefold()
    if word not in LABELS:
        return None, text
    rest = text[label.end() :]
    if word == "today" and infer_kind(rest) == "done":
        return "done", rest
    return LABELS[word], rest


def infer_kind(text: str, *, is_typed: bool = False) -> CaptureKind:
    """Return the kind that the wording suggests. In doubt it is a thought, which reaches no report."""
    plain = text[:500].casefold().replace("’", "'")
    for kind, pattern in _RULES:
        if re.search(pattern, plain):
            return kind
    return "done" if is_typed and re.search(_TYPED_WORK, plain) else "thought"
