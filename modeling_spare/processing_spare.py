"""From documents to the model's tensors."""

import zlib
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .batches import Prompts, Rows, TextBatch
from .configuration_spare import SpareConfig
from .documents import Document, InputError, parse_document
from .passages import GivenRow, Passage, PlacedWindow, TokenizedDocument, given_rows, place_windows
from .schema import EventType, Schema
from .segmentation import cut_long_sentences, fill, split_sentences, split_windows, split_words

CACHED_WORDS = 100_000


class SpareProcessor:
    """Splits documents into passages, and turns passages into the model's inputs.

    `model(**processor(texts))` runs one batch. The pipeline does the same in batches of a bounded size.
    """

    def __init__(self, config: SpareConfig, tokenizer: Any) -> None:
        if tokenizer is None:
            raise InputError("The model has no tokenizer. Set `model.tokenizer` to its encoder's tokenizer.")
        self.config, self.tokenizer = config, tokenizer
        self.schema = Schema.from_dict(config.schema)
        self._cls, self._sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._cache: dict[str, tuple[list[int], int]] = {}
        self.prompts = self._make_prompts()

    def __call__(self, inputs: Any) -> dict[str, Any]:
        """The model's inputs for one text or document, or a list of them."""
        items = inputs if isinstance(inputs, list | tuple) else [inputs]
        sources = [self.tokenize(self.parse(item, f"input {index}")) for index, item in enumerate(items)]
        places = place_windows([passage for source in sources for passage in self.split(source)])
        if not places:
            raise InputError("The inputs hold no words. The pipeline answers such inputs without running the model.")
        return self.collate(places, given_rows(places))

    def parse(self, item: object, place: str) -> Document:
        """An input as a document, checked against what the model can do."""
        document = parse_document(item, place)
        named = f"{place}, document {document['id']!r}" if document["id"] else place
        for index, event in enumerate(document.get("events", [])):
            self.schema.require_type(event["event_type"], f"{named}, events[{index}]")
        if "events" not in document and (self.config.detects == "nothing" or not self.config.use_event_types):
            raise InputError(
                f"{place}: this model was not trained to detect events, only to find the arguments of given ones. "
                'Pass {"text": ..., "events": [...]}, or use a model trained on completely annotated documents.'
            )
        return document

    def tokenize(self, document: Document) -> TokenizedDocument:
        words = split_words(document["text"])
        entries = self._look_up(words.forms)
        offsets = np.cumsum([0, *(len(ids) for ids, _ in entries)])
        bounds = cut_long_sentences(split_sentences(document["text"], words), offsets, self.config.window_tokens)
        input_ids = np.fromiter(chain.from_iterable(ids for ids, _ in entries), np.int64)
        keys = np.array([key for _, key in entries], dtype=np.int64)
        return TokenizedDocument(document, words, input_ids, offsets, keys, bounds)

    def split(self, source: TokenizedDocument, first_share: float = 1.0, max_tokens: int = 0) -> list[Passage]:
        """A document's passages. Training varies `first_share` to move the windows, and may cap the size."""
        config, offsets = self.config, source.token_offsets
        windows = split_windows(
            source.sentence_bounds, offsets, config.window_tokens, config.context_tokens, first_share
        )
        limit = min(config.passage_tokens, max_tokens or config.passage_tokens)
        cuts = fill(offsets[[0, *(window.core_end for window in windows)]], limit)
        return [Passage(source, windows[first:last]) for first, last in pairwise(cuts)]

    def collate(self, places: Sequence[PlacedWindow], rows: Sequence[GivenRow]) -> dict[str, Any]:
        columns = zip(*map(self._window_arrays, places), strict=True)
        passages = {place.passage: place.source for place in places}
        detect = torch.tensor(["events" not in source.document for source in passages.values()])
        text = TextBatch(*[*(torch.from_numpy(np.concatenate(column)) for column in columns), detect])
        event_types, starts, ends = long_tensor([self._row_values(row) for row in rows], 3).T.contiguous()
        given = Rows(event_types, starts, ends, torch.full((len(rows),), torch.inf))
        return {"text": text, "prompts": self.prompts, "rows": given}

    def _window_arrays(self, place: PlacedWindow) -> tuple[Any, ...]:
        """One window's part of each field of `TextBatch`, in their order."""
        source, (start, core_start, core_end, end), passage, null = place
        offsets, bounds = source.token_offsets[start : end + 1], source.sentence_bounds
        words = np.arange(start, end)
        first, last = bounds.searchsorted([core_start, core_end])
        return (
            np.concatenate([[self._cls], source.input_ids[offsets[0] : offsets[-1]], [self._sep]]),
            np.concatenate([[null], np.repeat(words + place.shift, np.diff(offsets)), [null]]),
            np.concatenate([[0], offsets[:-1] - offsets[0] + 1]),
            np.concatenate([[-1], bounds.searchsorted(words, "right")]),
            np.concatenate([[0], source.word_keys[start:end]]),
            np.arange(core_start, core_end) + place.shift,
            np.diff(bounds[first : last + 1]),
            np.full(last - first, passage),
            [offsets[-1] - offsets[0] + 2],
            [end - start + 1],
            [passage],
        )

    def _row_values(self, row: GivenRow) -> tuple[int, int, int]:
        place, type_id = row.place, self.schema.type_ids[row.event_type]
        if row.trigger is None:
            return type_id, place.null_word, place.null_word
        start, end = place.source.covering(row.trigger)
        return type_id, start + place.shift, min(end, place.window.end) + place.shift

    def _look_up(self, forms: list[str]) -> list[tuple[list[int], int]]:
        """Each word's token ids and key."""
        if len(self._cache) > CACHED_WORDS:
            self._cache = {}  # a new dict, since another thread may be reading the old one
        cache = self._cache
        if missing := list({form for form in forms if form not in cache}):
            encoded = self.tokenizer(missing, add_special_tokens=False)["input_ids"]
            for form, ids in zip(missing, encoded, strict=True):
                cache[form] = (ids or [self.tokenizer.unk_token_id], zlib.crc32(form.strip().lower().encode()))
        return [cache[form] for form in forms]

    def _make_prompts(self) -> Prompts:
        ids: list[int] = []
        columns: list[int] = []
        mentions: list[tuple[int, int]] = []
        sizes, names = [], []
        for event_type in self.schema.event_types:
            first_token, first_mention = len(ids), len(mentions)
            for index, (piece, role) in enumerate(self._prompt_pieces(event_type)):
                span = (len(ids), len(ids) + len(piece))
                if index == 1:
                    names.append(span)
                if role is not None:
                    mentions.append(span)
                ids += piece
                columns += [-1 if role is None else self.schema.column_ids[event_type.name, role]] * len(piece)
            sizes.append((len(ids) - first_token, len(mentions) - first_mention))
            if sizes[-1][0] - 2 > self.config.max_tokens:
                raise InputError(
                    f"The prompt of {event_type.name!r} has {sizes[-1][0] - 2} tokens, and the encoder takes "
                    f"{self.config.max_tokens}. Shorten it, or split the type's roles between several types."
                )
        type_tokens, type_mentions = long_tensor(sizes, 2).T.contiguous()
        spans = long_tensor(names, 2), long_tensor(mentions, 2)
        return Prompts(torch.tensor(ids), torch.tensor(columns), type_tokens, type_mentions, *spans)

    def _prompt_pieces(self, event_type: EventType) -> list[tuple[list[int], str | None]]:
        """The token ids of a prompt's pieces, each with its role. The second piece is the type's name."""
        name = (event_type.wording, ":") if self.config.use_event_types else ("", "")
        pieces: list[tuple[list[int], str | None]] = [([self._cls], None)]
        for text, role in [(name[0], None), (name[1], None), *event_type.pieces(self.config.use_prompts)]:
            ids = [token for word, _ in self._look_up(split_words(text).forms) for token in word]
            pieces.append((ids if ids or role is None else [self.tokenizer.unk_token_id], role))
        return [*pieces, ([self._sep], None)]


def long_tensor(rows: Sequence[Sequence[int]], width: int) -> Tensor:
    """[len(rows), width], also when there are no rows."""
    return torch.tensor(rows, dtype=torch.long).reshape(-1, width)
