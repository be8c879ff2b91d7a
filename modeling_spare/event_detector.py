"""Finds mentions and triggers, and gives passages and triggers their event types (paper, 3.2)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batches import UNKNOWN, Labels, Rows, TextBatch
from .configuration_spare import SpareConfig
from .graph import HEADS, Graph, GraphEncoder
from .packing import Packing, pool, span_means
from .tagger import Tagger, span_log_probability, tagged_spans

# The trigger CRF proposes more than it believes in, and the event threshold decides.
TRIGGER_EAGERNESS = 2.5


class Detection(NamedTuple):
    type_logits: Tensor  # [passages, types]
    candidates: Rows


class TypeScorer(nn.Module):
    """One learned query for each event type attends over a passage's sentence nodes and scores it (3.2.3)."""

    def __init__(self, size: int, types: int) -> None:
        super().__init__()
        self.queries = nn.Embedding(types, size)
        self.attention = nn.MultiheadAttention(size, HEADS, batch_first=True)
        self.classes = nn.Linear(size, types)
        nn.init.constant_(self.classes.bias, -2.0)

    def forward(self, sentences: Tensor, passages: Packing) -> Tensor:
        queries, keys = self.queries.weight.expand(len(passages), -1, -1), passages.pad(sentences)
        found = self.attention(queries, keys, keys, key_padding_mask=~passages.mask, need_weights=False)[0]
        return ((found * self.classes.weight).sum(-1) + self.classes.bias).float()


class EventDetector(nn.Module):
    def __init__(self, config: SpareConfig, types: int) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.entity_tagger = Tagger(hidden_size)
        self.trigger_tagger = Tagger(hidden_size)
        self.graph = GraphEncoder(hidden_size, config.graph_size, config.graph_layers)
        self.type_scorer = TypeScorer(config.graph_size, types)
        self.trigger_types = nn.Linear(hidden_size + config.graph_size, types)
        self.passage_weight = nn.Parameter(torch.full((1,), 0.2))

    def forward(self, text: TextBatch, states: Tensor, entity_emissions: Tensor, find_triggers: bool) -> Detection:
        """Candidate events: typed triggers, or else every type in every window. `states` is [words, hidden]."""
        entity_tags = self.entity_tagger.decode(entity_emissions[text.core_words], text.sentences)
        if not find_triggers:
            type_logits, _ = self._classify(text, states, entity_tags, text.core_words[:0], text.core_words[:0])
            windows, types = len(text.words), type_logits.shape[1]
            nulls = text.words.starts.repeat_interleave(types)
            event_types = torch.arange(types, device=nulls.device).repeat(windows)
            return Detection(type_logits, Rows(event_types, nulls, nulls, type_logits[text.window_passage].flatten()))
        emissions = self.trigger_tagger(states, text)
        tags = self.trigger_tagger.decode(emissions[text.core_words], text.sentences, TRIGGER_EAGERNESS)
        starts, ends = _word_spans(text, tags)
        type_logits, trigger_logits = self._classify(text, states, entity_tags, starts, ends)
        type_log_probability, event_types = trigger_logits.log_softmax(-1).max(-1)
        probability = (span_log_probability(emissions, starts, ends) + type_log_probability).exp()
        return Detection(type_logits, Rows(event_types, starts, ends, probability.logit(eps=1e-6)))

    def losses(
        self, text: TextBatch, states: Tensor, entity_emissions: Tensor, rows: Rows, labels: Labels
    ) -> dict[str, Tensor]:
        """Summed losses. The graph gets gold mentions where they are complete, and predicted ones elsewhere."""
        entity_emissions, entity_tags = entity_emissions[text.core_words], labels.entity_tags
        if (unknown := entity_tags == UNKNOWN).any():
            entity_tags = self.entity_tagger.decode(entity_emissions, text.sentences).where(unknown, entity_tags)
        triggers = rows[rows.has_trigger]
        type_logits, trigger_logits = self._classify(text, states, entity_tags, triggers.start, triggers.end)
        known = labels.passage_types != UNKNOWN
        trigger_emissions = self.trigger_tagger(states, text)[text.core_words]
        return {
            "entities": self.entity_tagger.loss(entity_emissions, labels.entity_tags, text.sentences),
            "triggers": self.trigger_tagger.loss(trigger_emissions, labels.trigger_tags, text.sentences),
            "trigger_types": functional.cross_entropy(trigger_logits, triggers.event_type, reduction="sum"),
            "passage_types": functional.binary_cross_entropy_with_logits(
                type_logits[known], labels.passage_types[known].float(), reduction="sum"
            ),
        }

    def _classify(
        self, text: TextBatch, states: Tensor, entity_tags: Tensor, trigger_starts: Tensor, trigger_ends: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Type logits of the passages [passages, types] and of the triggers [triggers, types]."""
        entity_starts, entity_ends = _word_spans(text, entity_tags)
        starts, ends = torch.cat([entity_starts, trigger_starts]), torch.cat([entity_ends, trigger_ends])
        is_trigger = torch.arange(len(starts), device=starts.device) >= len(entity_starts)
        graph = _build_graph(text, starts, ends)
        sentences = pool(states.index_select(0, text.core_words), text.sentences.group, len(text.sentences), "max")
        mentions = span_means(states, starts, ends)
        nodes = self.graph(graph, sentences, mentions, is_trigger)
        type_logits = self.type_scorer(nodes.sentences, graph.passages)
        trigger_logits = self.trigger_types(torch.cat([mentions, nodes.mentions], dim=1)[len(entity_starts) :])
        passage = text.window_passage[text.words.group[trigger_starts]]
        prior = functional.logsigmoid(type_logits).index_select(0, passage)
        return type_logits, trigger_logits.float() + self.passage_weight * prior


def _word_spans(text: TextBatch, tags: Tensor) -> tuple[Tensor, Tensor]:
    starts, ends = tagged_spans(tags, text.sentences)
    return text.core_words[starts], text.core_words[ends - 1] + 1


def _build_graph(text: TextBatch, starts: Tensor, ends: Tensor) -> Graph:
    passages = Packing.of(text.sentence_passage, len(text.detect))
    sentence = text.sentences.group[torch.searchsorted(text.core_words, starts)]
    key_sums = functional.pad(text.word_key.cumsum(0), (1, 0))
    names = (key_sums[ends] - key_sums[starts]) * len(passages) + passages.group[sentence]
    return Graph(passages, sentence, names.unique(return_inverse=True)[1])
