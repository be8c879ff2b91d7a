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
        """From first to last cell states [cells, hidden], reading `memory` [words, hidden].

        Nothing reads the header after the last layer, so that layer updates only the rows' cells.
        """
        windows = BlockPacking(text.window_words[table.table_window])
        memory = windows.grow(memory.index_select(0, windows.counting_from(text.words.starts[table.table_window])))
        structure = table.cells.shrink(table.cells.unpad(~table.visibility() * EXCLUDED))
        distance = nn.functional.pad(links.distance, (0, windows.width - links.distance.shape[1]))
        squares = (distance[table.row] * (table.row >= 0)[:, None]).float().square()
        sharpness = (-0.5 * (-2 * self.log_width.float()).exp())[:, None, None]

        def biases(packing: BlockPacking, chosen: Tensor | slice) -> tuple[Tensor, Tensor]:
            nearness = torch.addcmul(windows.key_bias, packing.pad(squares[chosen])[:, None], sharpness)
            return packing.pad(structure[chosen])[:, None], nearness

        packing, cells = table.cells, table.cells.grow(cells)
        within, across = biases(packing, slice(None))
        in_rows = (table.row >= 0).nonzero()[:, 0]
        for layer, cross_attention in zip(layers, self.cross_attention, strict=True):
            asking = cells
            if layer is layers[-1]:
                packing = BlockPacking(table.table_rows.lengths + table.table_slots.lengths)
                asking, (within, across) = packing.grow(cells.index_select(0, in_rows)), biases(packing, in_rows)
            asking = attend(layer.attention, asking, packing, within, (cells, table.cells)).hidden
            asking = attend(cross_attention, asking, packing, across, (memory, windows)).hidden
            cells = feed_forward(layer, asking)
        return cells.new_zeros(len(table.row), cells.shape[1]).index_copy(0, in_rows, packing.shrink(cells))
