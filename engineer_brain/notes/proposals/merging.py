"""What a merge does to the sentences of its two notes. Its diff shows only a new status for the one that is retired."""

from engineer_brain.notes.note import parse_note
from engineer_brain.notes.rewordings import passages


def sentences_written(receiver_before: str, receiver_after: str) -> list[str]:
    """Return the sentences and facts that the receiving note gains."""
    had = set(_sentences(receiver_before))
    return [sentence for sentence in _sentences(receiver_after) if sentence not in had]


def sentences_dropped(source: str, receiver_after: str) -> list[str]:
    """Return the sentences and facts of the retired note that the receiving one will not have."""
    kept = {sentence.removesuffix(" (contested)") for sentence in _sentences(receiver_after)}
    return [sentence for sentence in _sentences(source) if sentence.removesuffix(" (contested)") not in kept]


def _sentences(text: str) -> list[str]:
    """Return a note's passages, but for its title and the headings that merges add."""
    note = parse_note("", text)
    return [line for line in passages(note) if line != f"# {note.title}" and not line.startswith("## From ")]
