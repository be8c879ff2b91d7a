"""The SPARE model: one encoder pass serves a graph event detector and a slotted-table argument decoder."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import ModelOutput

from .argument_extractor import TableDecoder
from .batches import UNKNOWN, Labels, Prompts, Rows, TextBatch
from .checkpoints import SparePreTrainedModel
from .configuration_spare import SpareConfig
from .event_detector import EventDetector
from .layers import attend, feed_forward
from .matching import matching_loss
from .packing import BlockPacking, Packing, pool
from .role_attention import RoleAttention
from .schema import Schema
from .slot_table import SlotTable, table_order
from .span_selector import SpanSelector
from .trigger_links import link_triggers

# Each loss is a sum. Tags are many and easy beside arguments, so they weigh less.
LOSS_WEIGHTS = {
    "arguments": 1.0,
    "triggers": 1.0,
    "trigger_types": 0.7,
    "passage_types": 0.2,
    "entities": 0.3,
    "syntax": 0.1,
}
TOKENS_PER_LOSS = 50


@dataclass
class SpareOutput(ModelOutput):
    """What the model found, as tensors. The pipeline turns it into events.

    Args:
        loss: The training loss, when labels are given.
        rows: The given events in their order, then the detected ones.
        span_logits: [slots, words, max words], the log odds of each span of the slot's window against no span.
        slot_row: [slots], the row that each slot is in.
        slot_column: [slots], its index in `Schema.columns`.
        type_logits: [passages, types], when the detector ran.
        syntax_logits: [words, 4], role attention's tags: none, predicate, subject, object.
    """

    loss: Tensor | None = None
    rows: Rows | None = None
    span_logits: Tensor | None = None
    slot_row: Tensor | None = None
    slot_column: Tensor | None = None
    type_logits: Tensor | None = None
    syntax_logits: Tensor | None = None


class Encoding(NamedTuple):
    """The words of a batch after the encoder, each [words, hidden], and every layer's queries and keys."""

    table_input: Tensor
    memory: Tensor
    states: Tensor
    projections: list[tuple[Tensor, Tensor]]


class SpareForEventArgumentExtraction(SparePreTrainedModel):
    """Finds events and their arguments. `SpareProcessor` makes its inputs; most callers want the pipeline."""

    def __init__(self, config: SpareConfig) -> None:
        super().__init__(config)
        self.schema = Schema.from_dict(config.schema)
        self.encoder = AutoModel.from_config(config.encoder_config, add_pooling_layer=False)
        self.detector = EventDetector(config, len(self.schema.event_types)) if config.use_event_types else None
        self.role_attention = RoleAttention(config) if config.use_role_attention else None
        self.decoder = TableDecoder(self._upper_layers, config.encoder_config.num_attention_heads)
        self.span_selector = SpanSelector(config)
        self.post_init()

    def forward(
        self,
        text: TextBatch,
        prompts: Prompts,
        rows: Rows,
        labels: Labels | None = None,
        event_threshold: float | None = None,
    ) -> SpareOutput:
        """Decode the given `rows`, and the events detected in the passages that `text.detect` marks."""
        device = self.device
        text, prompts, rows = text.to(device), prompts.to(device), rows.to(device)
        labels = None if labels is None else labels.to(device)
        encoding = self._encode_text(text)
        losses: dict[str, Tensor] = {}
        type_logits = syntax_logits = entity_emissions = None
        with self._full_precision():
            states = encoding.states.to(self.span_selector.word.weight.dtype)
            if self.detector is not None:
                entity_emissions = self.detector.entity_tagger(states, text)
                if labels is not None:
                    losses = self.detector.losses(text, states, entity_emissions, rows, labels)
                elif text.detect.any():
                    type_logits, found = self.detector(text, states, entity_emissions, self.config.detects != "types")
                    rows = rows + self._confident(text, found, event_threshold)
            if self.role_attention is not None:
                factor, syntax_logits = self.role_attention(states, text.word_sentence)
                states = states * factor
                encoding = encoding._replace(memory=encoding.memory * factor.to(encoding.memory.dtype))
                if labels is not None:
                    losses["syntax"] = functional.cross_entropy(
                        syntax_logits[text.core_words], labels.syntax_tags, ignore_index=UNKNOWN, reduction="sum"
                    )
        logits, slot_row, slot_column = self._fill_slots(
            text, prompts, rows, encoding._replace(states=states), entity_emissions
        )
        loss = None
        if labels is not None:
            losses["arguments"] = matching_loss(logits, slot_row, slot_column, labels.arguments)
            total = sum((LOSS_WEIGHTS[name] * value for name, value in losses.items()), states[:0].sum())
            loss = total * TOKENS_PER_LOSS / len(text.input_ids)
        return SpareOutput(loss, rows, logits, slot_row, slot_column, type_logits, syntax_logits)

    def encode_prompts(self, prompts: Prompts, event_types: Tensor | None = None) -> Prompts:
        """The prompts with their states filled in, for all event types or only the given ones."""
        prompts = prompts.to(self.device)
        if event_types is None:
            event_types = torch.arange(len(prompts.tokens), device=self.device)
        packing, tokens = prompts.tokens.select(event_types)
        hidden = self._embed(prompts.input_ids[tokens], packing)
        if self.config.use_encoded_table:
            hidden, _ = _run_layers(self._lower_layers, hidden, BlockPacking(packing.lengths))
        states = hidden.new_zeros(len(prompts.input_ids), hidden.shape[1]).index_copy(0, tokens, hidden)
        return replace(prompts, states=states)

    def _encode_text(self, text: TextBatch) -> Encoding:
        def by_word(hidden: Tensor) -> Tensor:
            return pool(hidden, text.token_word, len(text.word_token), "mean")

        embedded = self._embed(text.input_ids, text.tokens)
        middle, lower = _run_layers(self._lower_layers, embedded, text.tokens)
        last, upper = _run_layers(self._upper_layers, middle, text.tokens)
        memory = by_word(middle)
        table_input = memory if self.config.use_encoded_table else by_word(embedded)
        return Encoding(table_input, memory, by_word(last), lower + upper)

    def _confident(self, text: TextBatch, found: Rows, threshold: float | None) -> Rows:
        slope, intercept = self.config.event_calibration
        threshold = self.config.event_threshold if threshold is None else threshold
        wanted = text.detect[text.window_passage[text.words.group[found.start]]]
        return found[wanted & ((slope * found.logit + intercept).sigmoid() >= threshold)]

    def _fill_slots(
        self, text: TextBatch, prompts: Prompts, rows: Rows, encoding: Encoding, entity_emissions: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Span logits for the slots of `rows`, with each slot's row and column."""
        if not len(rows):
            return rows.logit.new_zeros(0, 1, self.config.max_span_words), rows.start, rows.start
        if prompts.states is None:
            prompts = self.encode_prompts(prompts, rows.event_type.unique())
        assert prompts.states is not None
        order = table_order(text, rows)
        table = SlotTable(text, prompts, rows[order])
        links = link_triggers(text, table, encoding.projections)
        cells = table.first_states(prompts.states, encoding.table_input)
        cells = self.decoder(self._upper_layers, table, cells, text, encoding.memory, links)
        with self._full_precision():
            states = encoding.states
            logits = self.span_selector(table, cells.to(states.dtype), states, links, entity_emissions)
        return logits, order[table.row_slots.group], table.slot_column

    def _embed(self, input_ids: Tensor, packing: Packing) -> Tensor:
        positions = packing.position[None] + self.config.first_position
        types = torch.zeros_like(positions)
        return self.encoder.embeddings(input_ids=input_ids[None], token_type_ids=types, position_ids=positions)[0]

    def _full_precision(self) -> torch.autocast:
        """The heads are cheap, and rounding there moves tags and scores, so they never run under autocast."""
        return torch.autocast(self.device.type, enabled=False)

    @property
    def _lower_layers(self) -> list[Any]:
        return list(self.encoder.encoder.layer)[: -self.config.decoder_layers]

    @property
    def _upper_layers(self) -> list[Any]:
        return list(self.encoder.encoder.layer)[-self.config.decoder_layers :]


def _run_layers(layers: list[Any], hidden: Tensor, packing: BlockPacking) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
    hidden, bias, projections = packing.grow(hidden), packing.key_bias, []
    for layer in layers:
        hidden, query, key = attend(layer.attention, hidden, packing, bias)
        hidden = feed_forward(layer, hidden)
        projections.append((query.detach(), key.detach()))
    return packing.shrink(hidden), projections
