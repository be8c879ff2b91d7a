"""Scores every span of a window for every slot (paper, 3.3.4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_spare import SpareConfig
from .packing import EXCLUDED
from .slot_table import SlotTable
from .tagger import span_log_probability
from .trigger_links import TriggerLinks

DISTANCE_STEPS = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 70)
SENTENCE_REACH = 3
SHAPE_SIZE = 64


class SpanSelector(nn.Module):
    """A span's score is a start logit, an end logit, and a term for its shape that all slots share.

    The paper's logits are the word's state times the slot's, weighted by dimension. A second term adds what the
    slot makes of the word's relation to its trigger.
    """

    def __init__(self, config: SpareConfig) -> None:
        super().__init__()
        encoder, size = config.encoder_config, config.selector_size
        hidden_size = encoder.hidden_size
        self.max_words = config.max_span_words
        self.boundary_weights = nn.Parameter(torch.full((2, hidden_size), 0.5))
        self.word = nn.Linear(hidden_size, size)
        self.trigger = nn.Linear(hidden_size, size, bias=False)
        self.attention = nn.Linear(2 * encoder.num_hidden_layers * encoder.num_attention_heads, size, bias=False)
        self.distance = nn.Embedding(2 * len(DISTANCE_STEPS) + 2, size)
        self.sentence_offset = nn.Embedding(2 * SENTENCE_REACH + 1, size)
        self.slot = nn.Linear(hidden_size, 2 * size)
        self.edges = nn.Linear(hidden_size, 2 * SHAPE_SIZE)
        self.length = nn.Embedding(len(DISTANCE_STEPS), SHAPE_SIZE)
        self.shape = nn.Linear(SHAPE_SIZE, 2)
        for embedding in (self.distance, self.sentence_offset, self.length):
            nn.init.normal_(embedding.weight, std=0.3)

    def forward(
        self, table: SlotTable, cells: Tensor, states: Tensor, links: TriggerLinks, entity_emissions: Tensor | None
    ) -> Tensor:
        """[slots, width, max words]: the log odds of each span against the null span, by first word and length."""
        slot_row = table.row_slots.group
        slots = cells.index_select(0, table.slot_cells)
        table_words = links.words[table.table_rows.starts]
        words = functional.embedding(table_words, states)

        selectors = table.table_slots.pad(slots[:, None] * self.boundary_weights * states.shape[1] ** -0.5)
        logits = table.table_slots.unpad((selectors.flatten(1, 2) @ words.mT).unflatten(1, (-1, 2)))
        relations = self._relations(table, cells, words, links)
        queries = table.row_slots.pad(self.slot(slots).unflatten(1, (2, -1)))
        related = table.row_slots.unpad((queries.flatten(1, 2) @ relations.mT).unflatten(1, (-1, 2)))
        logits = (logits + related * relations.shape[2] ** -0.5).float()

        starts, ends = (logits - logits[..., :1]).unbind(1)
        shapes = self._shapes(words, table_words, entity_emissions).index_select(0, table.table_slots.group)
        scores = starts[..., None] + self._band(ends) + shapes
        possible = self._band(links.real)
        possible = possible & (torch.arange(possible.shape[1], device=possible.device) > 0)[:, None]
        return scores.masked_fill(~possible[slot_row], EXCLUDED)

    def _relations(self, table: SlotTable, cells: Tensor, words: Tensor, links: TriggerLinks) -> Tensor:
        """[rows, width, size]: each word as seen from each row's trigger."""
        distance = 1 + len(DISTANCE_STEPS) + links.distance.sign() * _step(links.distance.abs())
        return functional.gelu(
            self.word(words).index_select(0, table.table_rows.group)
            + self.trigger(cells.index_select(0, table.trigger_cells))[:, None]
            + self.attention(links.attention.to(words.dtype))
            + self.distance(distance * links.placed)
            + self.sentence_offset(links.sentence_offset.clamp(-SENTENCE_REACH, SENTENCE_REACH) + SENTENCE_REACH)
        )

    def _shapes(self, words: Tensor, word_index: Tensor, entity_emissions: Tensor | None) -> Tensor:
        """[tables, width, max words]: how much each span looks like an argument of anything.

        Without it, the start of one filler and the end of the next would score as well as either filler.
        """
        lengths = torch.arange(1, self.max_words + 1, device=words.device)
        first, last = self.edges(words).chunk(2, dim=2)
        features = first[:, :, None] + self._band(last).transpose(2, 3) + self.length(_step(lengths) - 1)
        score, trust = self.shape(functional.gelu(features)).float().unbind(3)
        if entity_emissions is None:
            return score
        starts = word_index[..., None]
        ends = (starts + lengths).clamp(max=len(entity_emissions))
        mention = span_log_probability(entity_emissions.detach(), starts, ends).clamp(min=-8)
        return score + (trust - 1).sigmoid() * mention

    def _band(self, values: Tensor) -> Tensor:
        """[n, width, ...] to [n, width, ..., max words]: the value at each span's last word, or zero past the end."""
        beyond = values.new_zeros(len(values), self.max_words - 1, *values.shape[2:])
        return torch.cat([values, beyond], dim=1).unfold(1, self.max_words, 1)


def _step(counts: Tensor) -> Tensor:
    return torch.bucketize(counts, counts.new_tensor(DISTANCE_STEPS), right=True)
