"""The sentences that name a person or a project without a link."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from engineer_brain.core.text.escaping import one_line, replace_surrogates
from engineer_brain.core.text.markdown import fenced_lines
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.links import without_wiki_links
from engineer_brain.notes.names import NAMED_KINDS, NameTable, is_named_in, name_table
from engineer_brain.notes.note import Note

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+(?=\w)")
_LONGEST_SENTENCE = 240
_MOST_ON_A_CARD = 20


@dataclass(frozen=True)
class Mention:
    path: str
    title: str
    line: int
    text: str
    """The sentence."""


def naming_sentences(text: str, table: NameTable, card: str) -> Iterator[tuple[int, str]]:
    """Yield each sentence outside code that names the note `card` of `table`, after its line, counted from 0."""
    code = fenced_lines(text)
    for number, line in enumerate(text.split("\n")):
        if number in code:
            continue
        for sentence in _SENTENCE_END.split(without_wiki_links(line)):
            if is_named_in(sentence, table, card):
                yield number, shorten(one_line(sentence).lstrip("-*#> "), _LONGEST_SENTENCE)


def mentions_of(card: Note, notebook: Notebook) -> list[Mention]:
    """Return the first sentence of each live note that names a person or a project, the newest notes first."""
    if card.kind not in NAMED_KINDS:
        return []
    table = name_table([note for note in notebook.notes if note is card or (note.kind in NAMED_KINDS and note.is_live)])
    starts = [name.casefold()[:4] for name in (card.title.removeprefix("The "), *card.aliases)]
    mentions = []
    for note in sorted(notebook.notes, key=lambda note: str(note.updated or note.created or ""), reverse=True):
        if note is card or not note.is_live or not any(start in note.body.casefold() for start in starts):
            continue
        if first := next(naming_sentences(note.body, table, card.path), None):
            mentions.append(Mention(replace_surrogates(note.path), note.title, note.body_line + first[0], first[1]))
        if len(mentions) == _MOST_ON_A_CARD:
            break
    return mentions
