"""Tokenized documents, their passages, and where each window lies in a batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .documents import Document, Span, span_of
from .segmentation import Ints, Window, Words


@dataclass(frozen=True, eq=False)
class TokenizedDocument:
    document: Document
    words: Words
    input_ids: Ints
    token_offsets: Ints  # [words + 1] the tokens before each word
    word_keys: Ints
    sentence_bounds: Ints  # [sentences + 1] in words

    def covering(self, span: Span) -> tuple[int, int]:
        """The words that a span touches, or the next word if it is invisible."""
        start, end = self.words.covering(span["start"], span["end"])
        start = min(start, len(self.words.forms) - 1)
        return start, max(end, start + 1)

    def span(self, start: int, end: int) -> Span:
        """Words `start:end` as characters."""
        return span_of(self.document["text"], int(self.words.starts[start]), int(self.words.ends[end - 1]))

    @cached_property
    def events_by_position(self) -> tuple[list[int], Ints, Ints]:
        """The indices of the events without a trigger; the others' indices and first words, in text order."""
        triggers = [event["trigger"] for event in self.document.get("events", [])]
        placed = sorted((self.covering(trigger)[0], index) for index, trigger in enumerate(triggers) if trigger)
        starts, indices = np.array(placed, dtype=np.int64).reshape(-1, 2).T.copy()
        return [index for index, trigger in enumerate(triggers) if not trigger], indices, starts

    def triggered_in(self, window: Window) -> list[int]:
        """The indices of the events whose triggers begin in the window's core."""
        _, indices, starts = self.events_by_position
        first, last = starts.searchsorted([window.core_start, window.core_end])
        return indices[first:last].tolist()


class Passage(NamedTuple):
    """Consecutive windows of a document, under one graph: the unit of training and of inference."""

    source: TokenizedDocument
    windows: list[Window]

    @property
    def tokens(self) -> int:
        offsets = self.source.token_offsets
        return sum(int(offsets[window.end] - offsets[window.start]) + 2 for window in self.windows)


class PlacedWindow(NamedTuple):
    """A window in a batch."""

    source: TokenizedDocument
    window: Window
    passage: int
    null_word: int  # its index among the batch's words

    @property
    def shift(self) -> int:
        """What to add to a word's index in its document to get its index in the batch."""
        return self.null_word + 1 - self.window.start


class GivenRow(NamedTuple):
    place: PlacedWindow
    event_type: str
    trigger: Span | None
    event: int = -1  # its index in the document's events


def batch_passages(passages: Sequence[Passage], max_tokens: int, max_passages: int) -> Iterator[list[Passage]]:
    """Batches of passages with windows of like length, since attention pads to the longest."""
    batch: list[Passage] = []
    tokens = 0
    for passage in sorted(passages, key=lambda passage: max(w.end - w.start for w in passage.windows)):
        if batch and (tokens + passage.tokens > max_tokens or len(batch) == max_passages):
            yield batch
            batch, tokens = [], 0
        batch.append(passage)
        tokens += passage.tokens
    if batch:
        yield batch


def place_windows(passages: Sequence[Passage]) -> list[PlacedWindow]:
    """Lay the windows of a batch's passages end to end."""
    places, words = [], 0
    for index, (source, windows) in enumerate(passages):
        for window in windows:
            places.append(PlacedWindow(source, window, index, words))
            words += 1 + window.end - window.start
    return places


def given_rows(places: Sequence[PlacedWindow]) -> list[GivenRow]:
    """A row for each given event: in its trigger's window, or in every window if it has no trigger."""
    rows = []
    for place in places:
        events = place.source.document.get("events", [])
        for index in place.source.events_by_position[0] + place.source.triggered_in(place.window):
            rows.append(GivenRow(place, events[index]["event_type"], events[index]["trigger"], index))
    return rows
