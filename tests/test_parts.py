"""Each part of the model against a slow, plain version of itself."""

import itertools
import math
import os

import numpy as np
import pytest
import torch
from tiny import make_document

from modeling_spare import SpareProcessor, packing
from modeling_spare.decoding import select_spans
from modeling_spare.graph import EDGE_TYPES, Graph, Nodes
from modeling_spare.matching import assign, matching_loss
from modeling_spare.packing import BlockPacking, Packing, pool
from modeling_spare.role_attention import distance_counts
from modeling_spare.slot_table import HEADER, SLOT, TRIGGER, SlotTable, table_order
from modeling_spare.tagger import BEGIN, INSIDE, Tagger, span_log_probability, tagged_spans


@pytest.fixture(params=range(6))
def seed(request):
    torch.manual_seed(request.param)
    return request.param


@pytest.mark.parametrize("lengths", [[3, 0, 70, 1], [5], [8, 8]])
def test_padding_round_trips(lengths):
    values = torch.randn(sum(lengths), 2)
    plain, block = Packing(torch.tensor(lengths)), BlockPacking(torch.tensor(lengths))
    assert torch.equal(plain.unpad(plain.pad(values)), values)
    for padded in (block.pad(values), block.pad(block.grow(values))):
        assert torch.equal(padded[block.mask], values)
        assert torch.equal(block.shrink(block.unpad(padded)), values)


@pytest.mark.parametrize("backend", ["torch", "torch_scatter"])
@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_both_pooling_backends_give_the_same_values_and_gradients(backend, reduce, monkeypatch):
    if backend == "torch":
        monkeypatch.setattr(packing, "torch_scatter", None)
    elif packing.torch_scatter is None:
        assert not os.environ.get("SPARE_REQUIRE_SCATTER"), "the scatter extra should be installed"
        pytest.skip("the scatter extra is not installed")
    torch.manual_seed(0)
    values, group = torch.randn(30, 4, requires_grad=True), torch.randint(1, 5, (30,))
    function = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}[reduce]
    expected = torch.stack(
        [function(values[group == g], 0) if (group == g).any() else torch.zeros(4) for g in range(6)]
    )
    pooled = pool(values, group, 6, reduce)
    torch.testing.assert_close(pooled, expected)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), values) for result in (pooled, expected)))
    assert torch.equal(pool(values[:0], group[:0], 2, reduce), torch.zeros(2, 4))


def test_the_tagger_finds_the_best_path(seed):
    tagger, sentences = Tagger(4), Packing(torch.tensor([4, 1, 3]))
    crf, emissions = tagger.crf, torch.randn(8, 3)
    torch.nn.init.normal_(crf.transitions)

    def best(scores):
        def total(path):
            moves = sum(crf.transitions[a, b] for a, b in itertools.pairwise(path))
            ends = crf.start_transitions[path[0]] + crf.end_transitions[path[-1]]
            return moves + ends + sum(scores[i, tag] for i, tag in enumerate(path))

        return max(itertools.product(range(3), repeat=len(scores)), key=total)

    expected = [tag for part in emissions.split([4, 1, 3]) for tag in best(part)]
    assert tagger.decode(emissions, sentences).tolist() == expected


def test_spans_stop_at_sentence_ends():
    starts, ends = tagged_spans(torch.tensor([2, 0, 1, 2, 2, 2, 1, 1]), Packing(torch.tensor([4, 4])))
    assert list(zip(starts.tolist(), ends.tolist(), strict=True)) == [(0, 1), (2, 4), (4, 6), (6, 7), (7, 8)]


def test_span_probability_sums_the_paths_that_hold_the_span(seed):
    emissions = torch.randn(4, 3).log_softmax(1)
    for start, end in itertools.combinations(range(5), 2):
        expected = sum(
            emissions[range(4), path].sum().exp()
            for path in itertools.product(range(3), repeat=4)
            if path[start:end] == (BEGIN,) + (INSIDE,) * (end - start - 1) and path[end : end + 1] != (INSIDE,)
        )
        torch.testing.assert_close(
            span_log_probability(emissions, torch.tensor(start), torch.tensor(end)).exp(), expected
        )


def test_graph_messages_follow_the_five_edge_types(seed):
    passages, sentence = Packing(torch.tensor([3, 1, 2])), torch.randint(0, 6, (14,))
    name = torch.randint(0, 2, (14,)) + 2 * passages.group[sentence]
    nodes = Nodes(torch.randn(3, 5), torch.randn(6, 5), torch.randn(14, 5))
    described = [("D", p, None, None) for p in range(3)] + [("S", passages.group[s], s, None) for s in range(6)]
    described += [("E", passages.group[s], s, n) for s, n in zip(sentence, name, strict=True)]

    def edge(a, b):
        kinds, same_sentence = a[0] + b[0], a[2] == b[2]
        if a[1] != b[1]:
            return None
        if kinds == "EE":
            return 2 if same_sentence else 3 if a[3] == b[3] else None
        return {"SS": 0, "SE": 1 if same_sentence else None, "DS": 4}.get(
            kinds if kinds in ("SE", "DS") else kinds[::-1]
        )

    states, means = torch.cat(nodes), Graph(passages, sentence, name).neighbour_means(nodes)
    for i, kind in itertools.product(range(len(states)), range(len(EDGE_TYPES))):
        near = [j for j in range(len(states)) if j != i and edge(described[i], described[j]) == kind]
        torch.testing.assert_close(means[i, kind], states[near].mean(0) if near else torch.zeros(5))


def test_distance_counts_follow_the_papers_formula(seed):
    roles, sentence = torch.rand(9, 3), torch.tensor([-1, 1, 1, 1, 1, 2, -1, 2, 2])
    run = [0, 1, 1, 1, 1, 2, 3, 4, 4]
    counts = distance_counts(roles, sentence, 3)
    for j, u in itertools.product(range(9), range(4)):
        expected = sum((roles[w] for w in (j - u, j + u) if 0 <= w < 9 and run[w] == run[j]), torch.zeros(3))
        torch.testing.assert_close(counts[j, :, u], expected)


def test_the_table_mask_follows_the_structure(extract):
    document = make_document(3, 12)
    document["events"].append({"event_type": "Conflict.Attack"})
    inputs = SpareProcessor(extract.model.config, extract.tokenizer)(document)
    table = SlotTable(inputs["text"], inputs["prompts"], inputs["rows"][table_order(inputs["text"], inputs["rows"])])
    cells = list(zip(*(v.tolist() for v in (table.kind, table.event_type, table.column, table.row)), strict=True))

    def sees(a, b):
        (kind, event_type, column, row), (other, other_type, other_column, other_row) = a, b
        if kind == HEADER:
            return other == HEADER or (event_type == other_type if other == TRIGGER else column == other_column)
        if kind == TRIGGER:
            return other == TRIGGER or row == other_row
        return row == other_row or (other == HEADER and column == other_column)

    assert len(table.cells) > 2
    for mask, start, length in zip(table.visibility(), table.cells.starts, table.cells.lengths, strict=True):
        own = cells[start : start + length]
        assert mask[:length, :length].tolist() == [[sees(a, b) for b in own] for a in own]
        assert not mask[:length, length:].any()
    slots = [4 if event_type == 0 else 2 for event_type in table.rows.event_type.tolist()]
    assert table.row[table.kind == SLOT].bincount().tolist() == slots


@pytest.mark.parametrize(("arguments", "slots"), [(1, 3), (2, 2), (3, 3), (5, 2), (4, 1)])
def test_matching_is_the_cheapest_even_assignment(seed, arguments, slots):
    costs = torch.rand(arguments, slots)
    argument, slot = torch.ones_like(costs).nonzero().T
    chosen = assign(costs.flatten(), argument, slot)
    even = [p for p in itertools.product(range(slots), repeat=arguments) if np.ptp(np.bincount(p, minlength=slots)) < 2]
    assert sorted(argument[chosen].tolist()) == list(range(arguments))
    assert costs.flatten()[chosen].sum() == pytest.approx(min(costs[range(arguments), p].sum() for p in even))


def test_the_loss_draws_each_gold_span_and_then_the_null_span(seed):
    logits, gold = torch.randn(2, 6, 2), [(1, 2), (4, 1)]
    odds = {(s, n): math.exp(logits[0, s, n - 1]) for s in range(6) for n in (1, 2)}
    wrong = sum(value for span, value in odds.items() if span not in gold)
    free = sum(value for (s, n), value in odds.items() if all(s + n <= a or a + b <= s for a, b in gold))
    expected = sum(-math.log(odds[span] / (odds[span] + wrong + 1)) for span in gold) + math.log(1 + free)
    expected += math.log(1 + logits[1].exp().sum())
    loss = matching_loss(logits, torch.tensor([0, 0]), torch.tensor([7, 8]), torch.tensor([(0, 7, *s) for s in gold]))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_span_selection_takes_the_best_spans_that_do_not_overlap(seed):
    logits = (3 * torch.randn(12, 3) - 2).numpy()
    expected = []
    for score, start, end in sorted(((v, s, s + n + 1) for (s, n), v in np.ndenumerate(logits)), reverse=True):
        if score >= 0 and all(end <= a or b <= start for a, b in expected):
            expected.append((start, end))
    assert [(start, end) for start, end, _ in select_spans(logits, 0)] == expected


def test_a_rival_span_takes_its_share_of_the_score():
    [(_, _, logit)] = select_spans(np.log(np.array([[6.0, 3.0]], dtype=np.float32)))
    assert 1 / (1 + math.exp(-logit)) == pytest.approx(6 / (6 + 3 + 1))
