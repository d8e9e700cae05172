"""Checks that a quotation is in a meeting's source, and finds the whole sentence that holds it."""

import re
from bisect import bisect_right
from dataclasses import replace

from engineer_brain.core.text.folding import fold
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.notes.meetings.speech import prefix_of
from engineer_brain.notes.meetings.transcript import Passage

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")  # scripts without spaces count by the character
_FEWEST_WORDS = 3
_LONGEST_CITATION = 1000


class Citations:
    """Finds quotations, whatever their case, punctuation and cue breaks."""

    def __init__(self, passages: list[Passage]) -> None:
        self._sentences: list[Passage] = []
        self._starts: list[int] = []
        """Where each sentence starts in `_words`."""
        keys = []
        length = 0
        for passage in passages:
            for sentence in _SENTENCE_END.split(passage.text):
                if key := _key(sentence):
                    self._sentences.append(replace(passage, text=sentence))
                    self._starts.append(length)
                    keys.append(key)
                    length += len(key)
        self._words = "".join(keys) + " "

    def find(self, quote: str) -> Passage | None:
        """Return the sentences of one speaker that hold `quote`, or None.

        They are returned whole, so that "use the queue" cannot hide that "we will not" came before it.
        """
        quote = mask_secrets(quote)
        return self._find(quote) or self._find(quote.removeprefix(prefix_of(quote)))

    def _find(self, quote: str) -> Passage | None:
        key = _key(quote)
        start = self._words.find(f"{key} ")
        if not key or start < 0:
            return None
        first = bisect_right(self._starts, start) - 1
        sentences = self._sentences[first : bisect_right(self._starts, start + len(key) - 1)]
        text = " ".join(sentence.text for sentence in sentences)
        is_scrap = key.count(" ") < _FEWEST_WORDS and key != _key(text)
        if is_scrap or len({sentence.speaker for sentence in sentences}) > 1:
            return None
        if len(text) > _LONGEST_CITATION:  # speech without punctuation
            text = f"… {' '.join(quote.split())[:_LONGEST_CITATION]} …"
        return replace(sentences[0], text=text)


def _key(text: str) -> str:
    """Return the words of `text`, with a space before each."""
    return "".join(f" {word}" for word in _WORD.findall(fold(text)))
