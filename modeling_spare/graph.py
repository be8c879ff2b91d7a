"""The heterogeneous graph of document, sentence and mention nodes, and its relational GCN (paper, 3.2.2)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .packing import Packing, pool

EDGE_TYPES = ("sentence-sentence", "sentence-entity", "entity-entity intra", "entity-entity inter", "document-sentence")
HEADS = 4
SENTENCE_POSITIONS = 64


class Nodes(NamedTuple):
    documents: Tensor  # [passages, size]
    sentences: Tensor  # [sentences, size]
    mentions: Tensor  # [mentions, size]


@dataclass(frozen=True)
class Graph:
    """The edges of a batch of passages.

    Every edge type joins all the members of some group, or a group to its owner, so the edges are never listed:
    a message is a group's sum less the receiver's own part, and the cost is linear in the nodes.
    """

    passages: Packing  # sentences by passage
    mention_sentence: Tensor  # [mentions]
    mention_name: Tensor  # [mentions] equal for mentions with the same words in one passage; below `mentions`

    def neighbour_means(self, nodes: Nodes) -> Tensor:
        """[nodes, edge types, size]: the mean of each node's neighbours over each type of edge, or zeros."""
        documents, sentences, mentions = nodes
        passage, sentence, name = self.passages.group, self.mention_sentence, self.mention_name
        name_in_sentence = (name * len(sentences) + sentence).unique(return_inverse=True)[1]
        no_documents, no_sentences, no_mentions = map(torch.zeros_like, nodes)
        by_edge_type = [
            (no_documents, _mean_of_others(sentences, passage), no_mentions),
            (no_documents, pool(mentions, sentence, len(sentences), "mean"), sentences.index_select(0, sentence)),
            (no_documents, no_sentences, _mean_of_others(mentions, sentence)),
            (no_documents, no_sentences, _mean_of_others(mentions, name, name_in_sentence)),
            (pool(sentences, passage, len(documents), "mean"), documents.index_select(0, passage), no_mentions),
        ]
        return torch.stack([torch.cat(messages) for messages in by_edge_type], dim=1)


def _mean_of_others(values: Tensor, group: Tensor, subgroup: Tensor | None = None) -> Tensor:
    """For each item, the mean over its group, leaving out its subgroup (by default, only itself)."""
    counted = torch.cat([values, values.new_ones(len(values), 1)], dim=1).float()

    def totals(index: Tensor) -> Tensor:
        return pool(counted, index, int(index.max()) + 1 if len(index) else 0, "sum").index_select(0, index)

    others = totals(group) - (counted if subgroup is None else totals(subgroup))
    return (others[:, :-1] / others[:, -1:].clamp(min=1)).to(values.dtype)


class AttentionPooling(nn.Module):
    """Self-attention inside each group, then a weighted mean: one half of a document node."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.blank = nn.Parameter(torch.zeros(size))
        self.attention = nn.MultiheadAttention(size, HEADS, batch_first=True)
        self.weight = nn.Linear(size, 1, bias=False)

    def forward(self, values: Tensor, groups: Packing) -> Tensor:
        # The blank member gives a passage without mentions something to attend to.
        members = torch.cat([self.blank.expand(len(groups), 1, -1), groups.pad(values)], dim=1)
        padding = nn.functional.pad(~groups.mask, (1, 0))
        members = self.attention(members, members, members, key_padding_mask=padding, need_weights=False)[0]
        weights = self.weight(members).masked_fill(padding[..., None], -torch.inf).softmax(1)
        return (weights * members).sum(1)


class GraphEncoder(nn.Module):
    """Builds the nodes, runs the GCN, and projects the concatenation of all its layers."""

    def __init__(self, hidden_size: int, size: int, layers: int) -> None:
        super().__init__()
        self.sentence_input = nn.Linear(hidden_size, size)
        self.mention_input = nn.Linear(hidden_size, size)
        self.sentence_position = nn.Embedding(SENTENCE_POSITIONS, size)
        self.mention_kind = nn.Embedding(2, size)
        self.sentence_pooling = AttentionPooling(size)
        self.mention_pooling = AttentionPooling(size)
        self.document_input = nn.Linear(2 * size, size)
        # One matrix for each edge type and one for the node itself, side by side.
        self.layers = nn.ModuleList(nn.Linear((len(EDGE_TYPES) + 1) * size, size) for _ in range(layers))
        self.output = nn.Linear((layers + 1) * size, size)
        self.dropout = nn.Dropout(0.1)
        for embedding in (self.sentence_position, self.mention_kind):
            nn.init.normal_(embedding.weight, std=0.1)

    def forward(self, graph: Graph, sentence_states: Tensor, mention_states: Tensor, is_trigger: Tensor) -> Nodes:
        """The final node states, from pooled word states [sentences, hidden] and [mentions, hidden]."""
        passages = graph.passages
        positions = self.sentence_position(passages.position.clamp(max=SENTENCE_POSITIONS - 1))
        sentences = self.sentence_input(sentence_states) + positions
        mentions = self.mention_input(mention_states) + self.mention_kind(is_trigger.long())
        mention_passage, order = passages.group[graph.mention_sentence].sort(stable=True)
        halves = [
            self.sentence_pooling(sentences, passages),
            self.mention_pooling(mentions.index_select(0, order), Packing.of(mention_passage, len(passages))),
        ]
        counts = [len(passages), len(sentences), len(mentions)]
        states = [torch.cat([self.document_input(torch.cat(halves, dim=1)), sentences, mentions])]
        for layer in self.layers:
            messages = graph.neighbour_means(Nodes(*states[-1].split(counts))).flatten(1)
            states.append(self.dropout(layer(torch.cat([states[-1], messages], dim=1)).relu()))
        return Nodes(*self.output(torch.cat(states, dim=1)).split(counts))
