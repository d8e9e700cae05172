"""Reads one paragraph of a changelog: what it refers to, and its words without references, credits and markup."""

import re
from collections.abc import Collection

_MAX_PARAGRAPH_LENGTH = 3000

_NUMBER_ROLE = re.compile(r":(?:\w+:)?(?:issue|pull|pr|gh|ghissue|ghpull|bug):`#?(\d+)`")
_ROLE = re.compile(r":(?:\w+:)?(\w+):`([^`<]*)(<[^`]*>)?`")
_RST_LINK = re.compile(r"(?<!`)`([^`<]+)<([^`>]+)>`__?")
_RST_CODE = re.compile(r"``([^`]+)``")
_PROSE_ROLES = ("ref", "doc", "term")

_TARGET = r"\((?:[^()\s]|\([^()\s]*\))*+\)"
_LINK = rf"\[(?:[^\[\]]|\[[^\[\]]*\])*+\](?:{_TARGET}|\[[^\[\]]*\])"
_URL = r"<?https?://[^\s)>,]*[^\s)>,.]>?"
_CODE = r"`[^`]*`"
_LINK_OR_URL = re.compile(rf"{_CODE}|{_LINK}|{_URL}")
_NUMBERED_PAGE = re.compile(r"/([\w.-]+)(?:/-)?/(pull|pulls|pull-requests|issues|merge_requests)/(\d{1,9})\b")
_NUMBER = re.compile(r"(?<![\w/&])(?:([#!])|GH-?|gh-)(\d{1,9})\b")
_TICKET_KEY = r"\b[A-Z][A-Z0-9]{1,9}-\d{1,7}\b"
_HASH = r"(?<!\.\.)\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b(?!\.\.)"
_IN_PASSING = re.compile(
    r"\b(?:introduced (?:in|by)|regress\w+ (?:in|from|of)|caused by|broken (?:in|by)|since|revert\w*|follow.?up to)"
    r"(?: PR)? \(?[#!]\d+",
    re.IGNORECASE,
)

_HANDLE = r"@[\w-]+(?:\[bot\])?"
_PEOPLE = rf"(?:{_HANDLE}|{_LINK})(?:(?:,? and |, | & )(?:{_HANDLE}|{_LINK}))*"
_THANKS = rf"\b(?:By|(?:Contributed|Patch|Reported) by|Thanks,?(?: to)?) {_PEOPLE}(?: for [^.(]*)?"
_CREDIT = re.compile(rf"(?:{_THANKS}|,? \bby (?=\[?@){_PEOPLE})(?: in\b(?: {_LINK}| #\d+)?)?[.!]?")
_REFERENCE = rf"(?:\[?(?:(?:[\w.-]+/)?[\w.-]*#|!|GH-?|gh-)\d+\]?|\[\d+\]|(?<=[(\[]PR )\d+|{_HANDLE}|{_HASH}|{_URL})"
_JOINER = r"(?:[\s,;&:]|\b(?i:and|in|via|see(?: also)?|closes|fixes|refs?|issues?|PRs?)\b)"
_BRACKETED_REFERENCES = re.compile(
    rf"({_CODE})|\s?(?<!\w)[(\[](?:{_JOINER}*+(?:{_REFERENCE}|{_TICKET_KEY}))++{_JOINER}*+[)\]](?!\w)"
)
_ONE_REFERENCE = re.compile(rf"{_REFERENCE}?[.,;]*")
_ONE_JOINER = re.compile(rf"{_JOINER}+")
_LEADING_REFERENCE = re.compile(rf"^(?:{_REFERENCE}|{_TICKET_KEY}(?=:))[:\s-]+")
_SECOND_FULL_STOP = re.compile(r"(?<=[.!?]) ?\.(?!\S)(?<!\.\.\.)")
_BRACKETED_TAG = r"\[[A-Z][A-Za-z ]{2,20}\](?!\()"
_BREAKING_TAG = r"\*\*(?i:breaking(?: changes?)?):?\*\*|BREAKING(?: CHANGE)?:"
_TYPE_PREFIX = r"(?:feat|fix|perf|docs|chore|refactor)(?:\([^()]*\))?!?: "
TAG = re.compile(rf"(?:(?:{_BRACKETED_TAG}|\*\*{_BRACKETED_TAG}\*\*|{_BREAKING_TAG})[:\s]*+)+|{_TYPE_PREFIX}")
"""What opens an entry to say its kind: `[FEATURE]`, `**Breaking:**` or `fix:`."""


def as_markdown(paragraph: str) -> str:
    """Return the start of a paragraph, with any reStructuredText roles, links and code written as Markdown."""
    text = _NUMBER_ROLE.sub(r"#\1", paragraph[:_MAX_PARAGRAPH_LENGTH])
    text = _ROLE.sub(_role_text, text)
    text = _RST_LINK.sub(lambda link: f"[{link[1].strip()}]({link[2].replace(' ', '')})", text)
    return _RST_CODE.sub(r"`\1`", text)


def linked_projects(text: str) -> list[str]:
    """Return the repository's name from each address of a pull request or issue, in lower case."""
    return [page[1].lower() for page in _NUMBERED_PAGE.finditer(text)]


def references_in(markdown: str, own_projects: Collection[str]) -> set[str]:
    """Return what a paragraph is about: `#12`, GitLab's `!12`, tickets' keys, and the first seven digits of hashes.

    A number in another project does not count, nor one that is only named as the cause of a bug.
    """

    def as_number(found: re.Match[str]) -> str:
        if found[0].startswith("`"):
            return ""
        page = _NUMBERED_PAGE.search(found[0])
        if not page:
            return _label_of(found[0])
        if page[1].lower() not in own_projects:
            return ""
        return f"!{page[3]}" if page[2] == "merge_requests" else f"#{page[3]}"

    text = _IN_PASSING.sub("", _LINK_OR_URL.sub(as_number, markdown))
    references = {f"{sign or '#'}{number}" for sign, number in _NUMBER.findall(text)}
    references.update(re.findall(_TICKET_KEY, text))
    references.update(hash[:7] for hash in re.findall(_HASH, markdown))
    return references


def own_words(markdown: str) -> str:
    """Return a paragraph without its tag, credits, references and links' targets. Emphasis and code stay."""
    text = _CREDIT.sub("", markdown)
    text = _LINK_OR_URL.sub(lambda found: _label_of(found[0]), text)
    if tag := TAG.match(text):
        text = text[tag.end() :]
    text = _BRACKETED_REFERENCES.sub(lambda found: found[1] or "", text)
    text = _LEADING_REFERENCE.sub("", _without_closing_references(text))
    return _SECOND_FULL_STOP.sub("", text).strip(" ,;").removesuffix(" -")


def _without_closing_references(text: str) -> str:
    """Return the text without the references at its end, nor the words that join them, as in "see #12 and #13"."""
    words = text.split()
    if words and not _ONE_REFERENCE.fullmatch(words[-1]):
        return text
    while words and (_ONE_REFERENCE.fullmatch(words[-1]) or _ONE_JOINER.fullmatch(words[-1])):
        words.pop()
    return " ".join(words)


def _label_of(source: str) -> str:
    """Return the text of a link. Code and a bare address are returned as they are."""
    if not source.startswith("["):
        return source
    return source[1 : max(source.rfind("]("), source.rfind("]["))]


def _role_text(role: re.Match[str]) -> str:
    kind, text, target = role[1], role[2].strip(), role[3]
    if kind == "user":
        return f"[{text}](user)" if target else f"@{text}"
    if kind in _PROSE_ROLES:
        return text if target else text.replace("_", " ")
    if text.startswith("~"):
        text = text.rpartition(".")[2].lstrip("~")
    return f"`{text}`"
