"""Sentences, as offsets into the original text."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import sentencex

from thesislib.arrays import Array, offsets_of, take_runs
from thesislib.text.tokens import as_texts

LONGEST_SENTENCE = 600

# sentencex never splits within brackets or quotes, so one left open would swallow the rest.
_ENCLOSURES = re.compile(r"""[()\[\]{}<>"“”„«»‘’`]|(?<!\w)'|'(?!\w)""")
_STRAY_CLOSERS = re.compile(r"""[)\]}"”»’']+(?=\s|$)""")
# Boundaries that sentencex leaves: a line break not inside a sentence, and "run.Together".
_MORE_BREAKS = re.compile(r"\n(?=\s*[^\sa-z])|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z ])")


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The start and end of each sentence. Every character but white space is in exactly one.

    A piece longer than 600 characters, as in text with no punctuation, is broken at a space.

    >>> sentence_spans("Great (really. I mean it.")
    [(0, 14), (15, 25)]
    """
    masked = _ENCLOSURES.sub(" ", text).encode(errors="replace").decode()
    cuts = {0, len(text), *(found.end() for found in _MORE_BREAKS.finditer(text))}
    for sentence in sentencex.get_sentence_boundaries(language, masked)[:-1]:
        end = sentence["start_index"] + len(sentence["text"].rstrip())
        closers = _STRAY_CLOSERS.match(text, end)
        cuts.add(closers.end() if closers else end)
    return [span for start, end in pairwise(sorted(cuts)) for span in _trimmed(text, start, end)]


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > LONGEST_SENTENCE:
            low, high = start + LONGEST_SENTENCE // 3, start + LONGEST_SENTENCE * 2 // 3
            space = text.rfind(" ", low, high)
            stop = space if space > 0 else high
        piece = text[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def split_sentences(text: str, language: str = "en") -> list[str]:
    """The sentences of a text.

    >>> split_sentences("Dr. Lee was great. The room was not!")
    ['Dr. Lee was great.', 'The room was not!']
    """
    return [text[start:end] for start, end in sentence_spans(text, language)]


@dataclass(frozen=True)
class Documents:
    """Many documents as one list of sentences. ``spans`` are offsets into each document's text.

    A document given as a list of sentences is taken to be those sentences joined by one space.
    """

    sentences: list[str]
    spans: Array
    offsets: Array

    @classmethod
    def of(cls, documents: Iterable[Any], language: str = "en") -> "Documents":
        """Split the documents that are strings, and keep those that are sentence lists."""
        if isinstance(documents, cls):
            return documents
        if isinstance(documents, str | Mapping | pd.DataFrame):
            raise TypeError(
                f"Expected a list or column of texts, not a {type(documents).__name__}."
            )
        if isinstance(documents, np.ndarray) and documents.shape[1:] == (1,):
            raise TypeError("Expected a list or column of texts, not a matrix: use .ravel().")
        given = list(documents)
        listed = [isinstance(document, list | tuple | np.ndarray) for document in given]
        texts = as_texts(["" if skip else text for text, skip in zip(given, listed, strict=True)])
        sentences, spans, lengths = [], [], []
        for document, text, is_list in zip(given, texts, listed, strict=True):
            if is_list:
                own = as_texts(document)
                starts = offsets_of(len(sentence) + 1 for sentence in own).tolist()
                found = [(start, end - 1) for start, end in pairwise(starts)]
            else:
                found = sentence_spans(text, language)
                own = [text[start:end] for start, end in found]
            sentences += own
            spans += found
            lengths.append(len(own))
        return cls(sentences, np.array(spans, np.int64).reshape(-1, 2), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.regroup(self.sentences))

    def fingerprints(self) -> Array:
        """A number for each document, which does not depend on how it was split or spaced."""
        squeezed = ("".join("".join(own).split()).encode(errors="replace") for own in self)
        digests = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in squeezed)
        return np.frombuffer(digests, "<i8")

    def take(self, chosen: Array) -> "Documents":
        """Some of the documents, by number or by mask."""
        rows, offsets = take_runs(self.offsets, np.arange(len(self))[chosen])
        return Documents([self.sentences[row] for row in rows], self.spans[rows], offsets)

    def regroup(self, values: Sequence[Any] | Array) -> list[Any]:
        """One value a sentence, cut into one piece a document."""
        return [values[start:end] for start, end in pairwise(self.offsets)]
