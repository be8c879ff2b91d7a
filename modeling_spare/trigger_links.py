"""How each word of a window relates to a row's trigger. The text has no trigger markers, so this stands in."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .batches import TextBatch
from .packing import EXCLUDED, BlockPacking
from .slot_table import SlotTable


class TriggerLinks(NamedTuple):
    """For each row and each word of its window, padded to the batch's widest window with events."""

    words: Tensor  # [rows, width] the word's index in the batch; padding repeats the null word
    real: Tensor  # [rows, width] false for padding
    placed: Tensor  # [rows, width] false for the null word, and for rows without a trigger
    distance: Tensor  # [rows, width] in words from the trigger: negative before it, 0 inside it
    sentence_offset: Tensor  # [rows, width]
    attention: Tensor  # [rows, width, 2 * layers * heads]


def link_triggers(text: TextBatch, table: SlotTable, projections: Sequence[tuple[Tensor, Tensor]]) -> TriggerLinks:
    """`projections` holds each encoder layer's queries and keys, [windows, heads, tokens, head size]."""
    rows, window = table.rows, table.row_window
    lengths = text.window_words[window]
    position = torch.arange(int(lengths.max()), device=window.device)
    real = position < lengths[:, None]
    words = text.words.starts[window, None] + position * real
    placed = real & (position > 0) & rows.has_trigger[:, None]
    distance = (words - rows.start[:, None]).clamp(max=0) + (words - rows.end[:, None] + 1).clamp(min=0)
    offset = text.word_sentence[words] - text.word_sentence[rows.start, None]

    scores = _attention_scores(
        text.word_token[rows.start], BlockPacking(window.bincount(minlength=len(text.words))), projections
    )
    scores = scores.gather(2, text.word_token[words][:, None].expand(-1, scores.shape[1], -1)).float()
    shares = (scores + ~placed[:, None] * EXCLUDED).softmax(2) * placed[:, None]
    return TriggerLinks(words, real, placed, distance * placed, offset * placed, (32 * shares).log1p().mT)


def _attention_scores(tokens: Tensor, by_window: BlockPacking, projections: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
    """[rows, 2 * layers * heads, tokens]: every head's score from the trigger to each token, and back.

    Many pretrained heads follow one grammatical relation, so these say what a parse would.
    """
    _, heads, _, size = projections[0][0].shape
    index = by_window.pad(tokens)[:, None, :, None].expand(-1, heads, -1, size)
    scores = [one.gather(2, index) @ other.mT for pair in projections for one, other in (pair, pair[::-1])]
    return by_window.shrink(by_window.unpad(torch.cat(scores, dim=1).transpose(1, 2))) * size**-0.5
