"""Titles and file names for new notes, and finding the note that a name means."""

import os
import re
import unicodedata
from difflib import get_close_matches

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.markdown import BLOCK_MARKS, plain_text
from engineer_brain.core.text.wording import excerpt, listing, shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import Notebook, not_retired
from engineer_brain.notes.links import name_key, without_wiki_links
from engineer_brain.notes.note import Note, parse_note

FOLDERS = {
    "learning": "learnings",
    "decision": "decisions",
    "project": "projects",
    "person": "people",
    "win": "wins",
    "preference": "preferences",
    "question": "questions",
    "meeting": "meetings",
    "organisation": "organisations",
}
"""The folder for new notes of each kind."""

_FOLDER_SYNONYMS = {"companies": "organisations", "organizations": "organisations"}
_LONGEST_TITLE = 80
_LONGEST_STEM = 56
_MOST_STEM_BYTES = 120
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\bvs)(?<!\betc)\.(?:\s|$)|(?<=[?!])\s|。|(?<=[？！])")
_LONG_CLAUSE = re.compile(
    r"(?!(?i:if|when|after|before|since|because|while|unless)\b)[^(]{30,80}(?=[,;:] | [—(]| because )"
)
# Devices on Windows, our own files, and names that assistants load as instructions where case is ignored.
_RESERVED_STEM = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|inbox|index|claude|agents?|gemini|qwen|skill")
_TRAILING_STOP_WORDS = re.compile(
    r"(?:-(?:a|an|the|of|to|in|on|at|by|for|and|or|but|so|is|are|with|when|that|than|from))+$"
)


def title_from(text: str) -> str:
    """Return a title for `text`: its first sentence or, if that is long, its first clauses."""
    line = without_wiki_links(BLOCK_MARKS.sub("", _first_line_of_prose(text)[:1000]))
    has_markup = "](" in line or line.startswith("**")
    line = plain_text(line) if has_markup else one_line(line)
    sentence = _SENTENCE_END.split(line)[0].rstrip(": ") or line
    if len(sentence) > _LONGEST_TITLE and (clause := _LONG_CLAUSE.match(sentence)):
        return clause[0]
    return shorten(sentence, _LONGEST_TITLE) or "Note"


def _first_line_of_prose(text: str) -> str:
    for row in parse_note("note.md", text).body.split("\n"):
        line = row.strip()
        if re.search(r"\w", line) and not line.startswith(("```", "~~~")):
            return line
    return text


def stem_for(title: str) -> str:
    """Return a file name for `title` that every file system takes: lowercase words and hyphens, in its own script."""
    text = re.sub(r"(?<=\w)['’](?=\w)", "", title)
    text = unicodedata.normalize("NFKD", text).lower().replace("c++", "cpp")
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", text)  # accents on Latin letters
    text = unicodedata.normalize("NFC", re.sub(r"\b([cf])#", r"\1-sharp", text))
    words = "".join(char if _is_word_character(char) else " " for char in text).split()
    stem = _shortened_stem("-".join(words))
    if _RESERVED_STEM.fullmatch(stem):
        return f"{stem}-note"
    return stem or "note"


def _is_word_character(char: str) -> bool:
    is_variation_selector = "\ufe00" <= char <= "\ufe0f"
    return unicodedata.category(char)[0] in "LMN" and not is_variation_selector


def _shortened_stem(whole: str) -> str:
    """Return `whole` cut to the length of a file name, between words unless that would halve it."""
    stem = whole[:_LONGEST_STEM].encode()[:_MOST_STEM_BYTES].decode(errors="ignore")
    if stem == whole:
        return stem
    whole_words = whole[: len(stem) + 1].rpartition("-")[0]
    if len(whole_words) > len(stem) // 2:
        return _TRAILING_STOP_WORDS.sub("", whole_words)
    return stem.rstrip("-")


def free_path(workspace: Workspace, notebook: Notebook, kind: str, title: str) -> str:
    """Return a path for a new note. Its stem is no other note's name, so it takes over none of their links."""
    folder = FOLDERS.get(kind) or stem_for(kind)
    first_choice = stem_for(title)
    stem = first_choice
    number = 1
    while notebook.named(stem) or os.path.lexists(workspace.notes / folder / f"{stem}.md"):
        number += 1
        stem = f"{first_choice}-{number}"
    return f"{folder}/{stem}.md"


def matching_notes(notebook: Notebook, name: str) -> list[Note]:
    """Return the notes that a typed name can mean.

    As in `Notebook.named`, but a path may also start above the notes folder and end in a line, as replies print it.
    """
    if found := notebook.named(name):
        return found
    path = re.sub(r"(?<=\.md):\d+$", "", name.replace("\\", "/"))
    return notebook.named(path.rpartition(".engineer-brain/")[2].removeprefix("notes/"))


def same_entity(one: str, other: str) -> bool:
    """Return whether two names mean one entity. `people/robin` is `Robin`, but not `companies/robin`."""
    folder, _, name = name_key(one).rpartition("/")
    other_folder, _, other_name = name_key(other).rpartition("/")
    folders = {_FOLDER_SYNONYMS.get(each, each) for each in (folder, other_folder) if each}
    return name == other_name and len(folders) <= 1


def find_note(notebook: Notebook, name: str) -> Note:
    """Return the one note that a typed name means. Raises if there is none, or if it is ambiguous."""
    if found := matching_notes(notebook, name):
        return choose_note(found, name)
    fix = "See what there is with `engineer-brain notes list`."
    if near := near_matches(not_retired(notebook.notes), name, 3):
        fix = f"Near matches: {listing(one_line(note.id) for note in near)}. {fix}"
    raise InputError(f"There is no note '{excerpt(name, 120)}'.", fix)


def choose_note(notes: list[Note], name: str) -> Note:
    """Return the one to change, of the notes that `name` can mean. Raises rather than guess between equals."""
    key = name_key(name)
    candidates = [note for note in notes if note.is_live] or not_retired(notes) or notes
    by_exact_path = [note for note in notes if note.path == name]
    by_path_or_id = [note for note in candidates if key in (name_key(note.path), name_key(note.id))]
    best = by_exact_path or by_path_or_id or candidates
    if len(best) > 1:
        paths = listing(one_line(note.path) for note in best)
        raise InputError(f"'{one_line(name)}' can mean {paths}.", "Give the path of the one you mean.")
    return best[0]


def near_matches(notes: list[Note], name: str, limit: int = 5) -> list[Note]:
    """Return the notes with a name that holds this one's words, or that is spelled much like it."""
    key = name_key(name)[:200]
    by_name = {}
    for note in notes:
        for note_name in sorted(note.names):
            if "/" not in note_name:
                by_name[note_name] = note
    names = _names_with_words_of(key, list(by_name)) or get_close_matches(key, by_name, limit, 0.7)
    by_path = {by_name[close].path: by_name[close] for close in names}
    return list(by_path.values())[:limit]


def _names_with_words_of(key: str, names: list[str]) -> list[str]:
    """Return the names that hold each word of `key` or a close spelling of it, the best first."""
    words = [word for word in key.split("-")[:8] if word]
    if not words:
        return []
    vocabulary: set[str] = set()
    for name in names:
        vocabulary.update(name.split("-"))
    for word in words:
        spellings = [word, *get_close_matches(word, vocabulary, 3, 0.8)]
        names = [name for name in names if _holds_any(name, spellings)]
    return sorted(names, key=lambda name: (key not in name, len(name)))


def _holds_any(name: str, words: list[str]) -> bool:
    return any(word in name for word in words)
