"""The tensors that the model reads.

Nothing here is padded. The windows of a batch lie end to end, and a *word* index counts through all of them.
Each window begins with a null word that stands for its special tokens, and for "no argument".
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from .packing import BlockPacking, Packing

UNKNOWN = -100


@dataclass(frozen=True)
class TensorGroup:
    def to(self, device: torch.device) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {name: v.to(device) for name, v in values.items() if v is not None and v.device != device}
        return replace(self, **moved) if moved else self


@dataclass(frozen=True)
class TextBatch(TensorGroup):
    input_ids: Tensor  # [tokens]
    token_word: Tensor  # [tokens]
    word_token: Tensor  # [words] the position of the word's first token in its window
    word_sentence: Tensor  # [words] the sentence's number in its document; -1 for a null word
    word_key: Tensor  # [words] a hash of the word, ignoring case
    core_words: Tensor  # [core] the words of the windows' cores, in order
    sentence_lengths: Tensor  # [sentences] in core words
    sentence_passage: Tensor  # [sentences]
    window_tokens: Tensor  # [windows]
    window_words: Tensor  # [windows]
    window_passage: Tensor  # [windows]
    detect: Tensor  # [passages] true where the events are to be found, false where they are given

    @cached_property
    def tokens(self) -> BlockPacking:
        """Tokens by window."""
        return BlockPacking(self.window_tokens)

    @cached_property
    def words(self) -> Packing:
        """Words by window."""
        return Packing(self.window_words)

    @cached_property
    def sentences(self) -> Packing:
        """Core words by sentence."""
        return Packing(self.sentence_lengths)


@dataclass(frozen=True)
class Prompts(TensorGroup):
    """The prompt of every event type in the schema. A *mention* of a role opens one slot in each row."""

    input_ids: Tensor  # [tokens]
    token_column: Tensor  # [tokens] the (type, role) that the token mentions, or -1
    type_tokens: Tensor  # [types]
    type_mentions: Tensor  # [types]
    name_spans: Tensor  # [types, 2] the tokens of the type's name
    mention_spans: Tensor  # [mentions, 2] in tokens
    states: Tensor | None = None  # [tokens, hidden] constant after training, so inference computes them once

    @cached_property
    def tokens(self) -> Packing:
        return Packing(self.type_tokens)

    @cached_property
    def mentions(self) -> Packing:
        return Packing(self.type_mentions)


@dataclass(frozen=True)
class Rows(TensorGroup):
    """Events, each a row of a slotted table. A row without a trigger has an empty span at its null word."""

    event_type: Tensor  # [rows]
    start: Tensor  # [rows] the trigger's first word
    end: Tensor  # [rows]
    logit: Tensor  # [rows] the detector's uncalibrated confidence; infinite for a given event

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: Tensor) -> "Rows":
        return Rows(*(getattr(self, field.name)[index] for field in fields(self)))

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(*(torch.cat([getattr(self, field.name), getattr(other, field.name)]) for field in fields(self)))

    @property
    def has_trigger(self) -> Tensor:
        return self.end > self.start


@dataclass(frozen=True)
class Labels(TensorGroup):
    """What training aims at. `UNKNOWN` marks a label that the data does not give."""

    entity_tags: Tensor  # [core] BIO
    trigger_tags: Tensor  # [core] BIO
    syntax_tags: Tensor  # [core] 0 for none, else 1 + the index in SYNTAX_LABELS
    passage_types: Tensor  # [passages, types] 1 if present, 0 if absent
    arguments: Tensor  # [arguments, 4] row, column, first word within the window, length in words
