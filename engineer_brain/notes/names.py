"""Decides which notes a text clearly names. A false alarm costs more than a miss, so any doubt gives nothing."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from engineer_brain.core.text.folding import fold
from engineer_brain.notes.everyday_words import LANGUAGES_AND_TOOLS, is_everyday
from engineer_brain.notes.note import Note

NameTable = dict[str, list[str]]
"""Name -> the paths of its notes, the newest first. A name is a ticket's key or a phrase, after a mark below."""

_TICKET = "ticket:"
_CITES = "cites:"
_CLEAR = "clear:"
"""A phrase that names its note wherever it stands."""
_BARE = "bare:"
"""The one word of a person's or a project's name. In "grace period" it names neither."""
_VAGUE = "vague:"
"""A phrase that may be meant as plain words, and counts only where it is written as a name."""

_MOST_WORDS = 12
_PROMPT_EDGE = 2000
_BODY_CHARACTERS = 20_000
_KEY = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{1,9}-[1-9]\d{0,6}(?![A-Za-z0-9]|\.\d)")
_UNSPACED = "\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
"""Scripts in which a word need not end at a space, so that each character counts as one."""
_TOKEN = re.compile(r"['’]s\b|(?P<word>[^\W_]+(?:\+\+|#)?)|(?P<stop>[.,;:!?](?=\s)|[\n。、])")
_FENCED = re.compile(r"```.*?(?:```|\Z)|https?://", re.DOTALL)
_ANNOUNCES_NOTE = re.compile(r"(?:\[\[|\bnotes? (?:on|about))$")
_ARTICLES = ("the", "a", "an")
_STOP = "."
NAMED_KINDS = ("person", "project", "organisation")
"""The kinds of note whose title is a name."""


class _Word(NamedTuple):
    key: str
    start: int
    end: int


def names_of(note: Note) -> list[str]:
    """Return the entries of a note in the table."""
    stem = PurePosixPath(note.path).stem
    own_keys = _project_keys(" ".join([note.title, stem, *note.aliases, *note.tags, note.source or ""]))
    names = [_TICKET + key for key in own_keys]
    for key in _project_keys(note.body[:_BODY_CHARACTERS]):
        if key not in own_keys:
            names.append(_CITES + key)
    for name in (note.title, *note.aliases):
        without_keys = _KEY.sub(lambda key: "" if key[0].upper() in own_keys else key[0], name)
        for form in {name, without_keys}:
            if phrase := _phrase(form):
                names.append(_mark_of(phrase, form, note) + " ".join(phrase))
    return sorted(set(names))


def name_table(notes: Iterable[Note]) -> NameTable:
    table: NameTable = {}
    for note in notes:
        for name in names_of(note):
            table.setdefault(name, []).append(note.path)
    return table


def is_named_in(sentence: str, table: NameTable, path: str) -> bool:
    """Return whether a sentence of a note names the note at `path`. There a capital counts at the start too."""
    return path in _named_by_phrase(sentence, table, any_capital=True)


def ticket_keys(text: str) -> list[str]:
    """Return what is shaped like a ticket's key, in capitals and each once."""
    return list(dict.fromkeys(key.upper() for key in _KEY.findall(text)))


def notes_of_ticket(key: str, table: NameTable, *, citing: bool) -> list[str]:
    """Return the notes that are named for a ticket and then, with `citing`, those that mention it."""
    paths = list(table.get(_TICKET + key, ()))
    if citing:
        paths += table.get(_CITES + key, ())
    return paths


def named_notes(prompt: str, table: NameTable) -> list[str]:
    """Return the notes that a prompt names, in its order. Of several for one ticket, all but the first come last."""
    text = _typed_part(prompt)
    first = []
    further = []
    for key in ticket_keys(text):
        paths = notes_of_ticket(key, table, citing=False)
        first += paths[:1]
        further += paths[1:]
    return list(dict.fromkeys([*first, *_named_by_phrase(text, table), *further]))


def _typed_part(prompt: str) -> str:
    """Return a prompt without what was most likely pasted: fenced code, and the middle of a long text."""
    text = _FENCED.sub("\n", prompt)
    if len(text) > 2 * _PROMPT_EDGE:
        return f"{text[:_PROMPT_EDGE]}\n{text[-_PROMPT_EDGE:]}"
    return text


def _named_by_phrase(text: str, table: NameTable, *, any_capital: bool = False) -> Iterator[str]:
    """Yield the note of each name in `text`. The longest name at a place wins, and one that notes share gives none."""
    words = _words(text)
    start = 0
    while start < len(words):
        length = 1
        for end in range(min(start + _MOST_WORDS, len(words)), start, -1):
            phrase = " ".join(word.key for word in words[start:end])
            notes_by_mark = {mark: table.get(mark + phrase, []) for mark in (_CLEAR, _BARE, _VAGUE)}
            paths = set().union(*notes_by_mark.values())
            is_meant = notes_by_mark[_CLEAR] or (notes_by_mark[_BARE] and not _is_in_compound(words, start))
            is_meant_by_capital = any_capital and text[words[start].start].isupper()
            if paths and (
                is_meant or is_meant_by_capital or _is_written_as_name(text, words[start].start, words[end - 1].end)
            ):
                if len(paths) == 1:
                    yield paths.pop()
                length = end - start
                break
        start += length


def _is_in_compound(words: list[_Word], index: int) -> bool:
    """Return whether a word that is not an everyday one stands next to this one."""
    neighbours = [*words[max(index - 1, 0) : index], *words[index + 1 : index + 2]]
    return any(_is_rare(word.key) for word in neighbours)


def _is_written_as_name(text: str, start: int, end: int) -> bool:
    """Return whether these words are a link, are called a note, or have a capital in the middle of a sentence."""
    before = text[:start].rstrip(" \t").lower()
    after = text[end:]
    if _ANNOUNCES_NOTE.search(before[-20:]):
        return True
    if before[-4:].split()[-1:] in (["my"], ["our"]) and re.match(r" notes?\b", after):
        return True
    written = text[start:end]
    always_has_capital = written.removesuffix("s").isupper() or written.lower() in LANGUAGES_AND_TOOLS
    is_capitalised = written[0].isupper() and not always_has_capital
    is_mid_sentence = before[-1:].isalpha() and text[start - 1] == " "
    is_code = re.match(r"[._/]\w|\(", after)
    return is_capitalised and is_mid_sentence and not is_code


def _mark_of(phrase: list[str], name: str, note: Note) -> str:
    """Return the mark that says how surely a phrase means its note."""
    has_rare_word = any(map(_is_rare, phrase))
    is_named_kind = note.kind in NAMED_KINDS
    if len(phrase) > 1:
        is_clear = has_rare_word or is_named_kind or name in note.aliases or len(phrase) > 3
        return _CLEAR if is_clear else _VAGUE
    if not has_rare_word or (len(phrase[0]) < 3 and phrase[0].isalpha()):
        return _VAGUE
    word = name.split()[-1]
    is_proper_noun = word[0].isupper() and re.search(rf"[a-z,] {re.escape(word)}\b", note.body[:_BODY_CHARACTERS])
    is_coined = not word.isalpha() or not word[1:].islower()
    if is_proper_noun or is_coined or name in note.aliases:
        return _CLEAR
    return _BARE if is_named_kind else _VAGUE


def _is_rare(word: str) -> bool:
    return word != _STOP and not word.isdigit() and not is_everyday(word)


def _phrase(name: str) -> list[str]:
    """Return the words by which a title or alias is found, or none for one that is too long, or only a date."""
    words = [word.key for word in _words(name)]
    while words and words[0] in (*_ARTICLES, _STOP):
        del words[0]
    while words and words[-1] == _STOP:
        del words[-1]
    has_letters = any(word != _STOP and not word.isdigit() for word in words)
    return words if has_letters and len(words) <= _MOST_WORDS else []


def _words(text: str) -> list[_Word]:
    """Return the words without case, accents or plural, and a stop for each mark that ends a clause."""
    words = []
    for token in _TOKEN.finditer(text):
        if token["stop"]:
            words.append(_Word(_STOP, *token.span()))
        elif token["word"] and token[0].isascii():
            words.append(_Word(_singular(token[0].lower()), *token.span()))
        elif token["word"]:
            for piece in re.findall(f"[{_UNSPACED}]|[^{_UNSPACED}]+", token[0]):
                words.append(_Word(_singular(fold(piece)), *token.span()))
    return words


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        return word[:-1]
    return word


def _project_keys(text: str) -> list[str]:
    """Return the tickets' keys in a note's text. There they stand in capitals, and UTF-8 is none."""
    keys = [key for key in _KEY.findall(text) if key.isupper()]
    if not keys:
        return []
    from engineer_brain.insight.changes.tickets import NOT_PROJECTS

    return [key for key in dict.fromkeys(keys) if key.partition("-")[0] not in NOT_PROJECTS]
