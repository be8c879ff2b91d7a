"""The bipartite matching loss (paper, 3.3.4), for roles with any number of fillers.

A slot draws spans in order of score until it draws the null span. So each gold span must beat the null span and
every wrong span, and the null span must beat whatever the gold spans leave. A slot that is matched to no gold
span has only the second term, which is the paper's loss for a slot matched to the null span.
"""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional

from .packing import EXCLUDED, pool


def matching_loss(logits: Tensor, slot_row: Tensor, slot_column: Tensor, gold: Tensor) -> Tensor:
    """The summed loss.

    Args:
        logits: [slots, width, max words], each span's log odds against the null span.
        slot_row, slot_column: [slots]
        gold: [arguments, 4], each one's row, column, first word and length.
    """
    row, column, start, length = gold.T
    argument, slot = ((row[:, None] == slot_row) & (column[:, None] == slot_column)).nonzero().T
    start, length = start[argument], length[argument]

    is_gold = torch.zeros_like(logits, dtype=torch.bool)
    is_gold[slot, start, length - 1] = True
    firsts = torch.arange(logits.shape[1], device=logits.device)[:, None]
    lasts = firsts + torch.arange(logits.shape[2], device=logits.device)
    overlaps = (firsts < (start + length)[:, None, None]) & (lasts >= start[:, None, None])
    is_taken = pool(overlaps.flatten(1).float(), slot, len(logits), "sum").view_as(logits) > 0

    def with_null(left_out: Tensor) -> Tensor:
        return functional.softplus(logits.masked_fill(left_out, EXCLUDED).flatten(1).logsumexp(1))

    costs = functional.softplus(with_null(is_gold)[slot] - logits[slot, start, length - 1])
    return costs[assign(costs.detach(), argument, slot)].sum() + with_null(is_taken).sum()


def assign(costs: Tensor, argument: Tensor, slot: Tensor) -> Tensor:
    """Choose one of the (argument, slot) pairs for each argument, by the Hungarian algorithm.

    A slot takes a second argument only when every slot of its role has one. Returns indices of pairs.
    """
    if not len(costs):
        return argument
    rows = argument.unique(return_inverse=True)[1].cpu().numpy()
    columns = slot.unique(return_inverse=True)[1].cpu().numpy()
    pair = np.full((rows.max() + 1, columns.max() + 1), -1)
    pair[rows, columns] = np.arange(len(rows))
    values = costs.cpu().double().nan_to_num().numpy()
    matrix = np.where(pair >= 0, values[pair], np.inf)
    surcharge = values.sum() + 1
    rounds = [matrix + turn * surcharge for turn in range(np.bincount(columns).max())]
    chosen_rows, chosen_columns = linear_sum_assignment(np.concatenate(rounds, axis=1))
    return torch.from_numpy(pair[chosen_rows, chosen_columns % pair.shape[1]]).to(costs.device)
