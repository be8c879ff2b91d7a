"""Decodes the slotted table with the encoder's upper layers and added cross-attention (paper, 3.3.3)."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .batches import TextBatch
from .layers import attend, feed_forward
from .packing import EXCLUDED, BlockPacking
from .slot_table import SlotTable
from .trigger_links import TriggerLinks


class TableDecoder(nn.Module):
    """Holds what the decoder adds to the layers that it shares with the text."""

    def __init__(self, layers: Sequence[Any], heads: int) -> None:
        super().__init__()
        self.cross_attention = nn.ModuleList(copy.deepcopy(layer.attention) for layer in layers)
        # Heads start with Gaussians from 4 to 90 words wide around the trigger.
        self.log_width = nn.Parameter(torch.linspace(1.4, 4.5, heads))

    def forward(
        self,
        layers: Sequence[Any],
        table: SlotTable,
        cells: Tensor,
        text: TextBatch,
        memory: Tensor,
        links: TriggerLinks,
    ) -> Tensor:
        """From first to last cell states [cells, hidden], reading `memory` [words, hidden]."""
        structure = (~table.visibility() * EXCLUDED)[:, None]
        windows = BlockPacking(text.window_words[table.table_window])
        memory = windows.grow(memory.index_select(0, windows.counting_from(text.words.starts[table.table_window])))
        distance = nn.functional.pad(links.distance, (0, windows.width - links.distance.shape[1]))
        distance = table.cells.pad(distance[table.row] * (table.row >= 0)[:, None])
        sharpness = -0.5 * (-2 * self.log_width.float()).exp()
        nearness = torch.addcmul(windows.key_bias, distance[:, None].float().square(), sharpness[:, None, None])
        cells = table.cells.grow(cells)
        for layer, cross_attention in zip(layers, self.cross_attention, strict=True):
            cells = attend(layer.attention, cells, table.cells, structure).hidden
            cells = attend(cross_attention, cells, table.cells, nearness, (memory, windows)).hidden
            cells = feed_forward(layer, cells)
        return table.cells.shrink(cells)
