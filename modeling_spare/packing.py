"""Ragged data as one flat tensor: padding it where attention needs a rectangle, and pooling it by group."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

try:
    import torch_scatter
except ImportError:
    torch_scatter = None

# Added to a score to rule it out. It is finite, so a row with nothing allowed gives no NaN, and fits in fp16.
EXCLUDED = -3e4


class Packing:
    """The layout of `items` rows that lie in `groups` consecutive runs.

    Attributes:
        lengths, starts: [groups]
        group, position: [items], each item's group and its index inside it.
        width: The longest group's length, and at least 1.
    """

    def __init__(self, lengths: Tensor) -> None:
        self.lengths = lengths
        self.starts = lengths.cumsum(0) - lengths
        self.group = torch.repeat_interleave(lengths)
        self.position = torch.arange(len(self.group), device=lengths.device) - self.starts[self.group]
        self.width = max(1, int(lengths.max())) if len(lengths) else 1
        self._padded_index = self.group * self.width + self.position
        self._is_full = len(self.group) == len(lengths) * self.width

    @classmethod
    def of(cls, sorted_groups: Tensor, groups: int) -> "Packing":
        return cls(torch.bincount(sorted_groups, minlength=groups))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def mask(self) -> Tensor:
        """[groups, width], true where there is an item."""
        return torch.arange(self.width, device=self.lengths.device) < self.lengths[:, None]

    @property
    def key_bias(self) -> Tensor:
        """[groups, 1, 1, width], to add to attention scores so that padding gets none."""
        return (~self.mask * EXCLUDED)[:, None, None]

    def counting_from(self, firsts: Tensor) -> Tensor:
        """[items], consecutive numbers that begin anew at `firsts` [groups] in each group."""
        return firsts[self.group] + self.position

    def select(self, groups: Tensor) -> tuple["Packing", Tensor]:
        """The layout of the given groups, repeats allowed, and the indices of their items."""
        chosen = Packing(self.lengths[groups])
        return chosen, chosen.counting_from(self.starts[groups])

    def pad(self, values: Tensor, fill: float = 0) -> Tensor:
        """[items, ...] to [groups, width, ...]."""
        if not self._is_full:
            padded = values.new_full((len(self) * self.width, *values.shape[1:]), fill)
            values = padded.index_copy_(0, self._padded_index, values)
        return values.unflatten(0, (len(self), self.width))

    def unpad(self, padded: Tensor) -> Tensor:
        """[groups, width, ...] to [items, ...]."""
        values = padded.flatten(0, 1)
        return values if self._is_full else values.index_select(0, self._padded_index)


class BlockPacking(Packing):
    """A layout for the transformer layers, with its item count and width rounded up.

    A CPU compiles and keeps a kernel for each new shape of matrix product, which costs more than a few idle rows.
    `grow` adds the filler items, `pad` takes values with or without them, and `unpad` returns them.
    """

    def __init__(self, lengths: Tensor) -> None:
        super().__init__(lengths)
        self.width = _round_up(self.width)
        self.filler = _round_up(len(self.group)) - len(self.group)
        index = self.group * self.width + self.position
        self._targets = functional.pad(index, (0, self.filler), value=len(self) * self.width)
        self._padded_index = functional.pad(index, (0, self.filler))
        self._is_full = len(self) == 1

    def grow(self, values: Tensor) -> Tensor:
        return functional.pad(values, (0, 0, 0, self.filler))

    def shrink(self, values: Tensor) -> Tensor:
        return values[: len(self.group)]

    def pad(self, values: Tensor, fill: float = 0) -> Tensor:
        if not self._is_full or len(values) < self.width:
            padded = values.new_full((len(self) * self.width + 1, *values.shape[1:]), fill)
            values = padded.index_copy_(0, self._targets[: len(values)], values)[:-1]
        return values.unflatten(0, (len(self), self.width))


def _round_up(size: int) -> int:
    step = 8 if size <= 64 else 16 if size <= 256 else 32 if size <= 1024 else 64
    return size + -size % step


def pool(values: Tensor, group: Tensor, groups: int, reduce: Literal["sum", "mean", "max"]) -> Tensor:
    """Reduce `values` [items, features] by `group` [items] to [groups, features]. An empty group gives zeros."""
    if torch_scatter is not None:
        return torch_scatter.scatter(values, group, dim=0, dim_size=groups, reduce=reduce)
    pooled = values.new_zeros(groups, values.shape[1])
    if reduce == "max":
        return pooled.scatter_reduce(0, group[:, None].expand_as(values), values, "amax", include_self=False)
    pooled = pooled.index_add(0, group, values)
    return pooled if reduce == "sum" else pooled / torch.bincount(group, minlength=groups).clamp(min=1)[:, None]


def span_means(values: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """The mean of `values[start:end]` for each span: [spans, features]. An empty span gives zeros."""
    spans = Packing(ends - starts)
    return pool(values.index_select(0, spans.counting_from(starts)), spans.group, len(spans), "mean")
