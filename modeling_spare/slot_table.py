"""The slotted table: its cells, their first states and the structure-aware attention mask (paper, 3.3.2)."""

import torch
from torch import Tensor

from .batches import Prompts, Rows, TextBatch
from .packing import BlockPacking, Packing, span_means

HEADER, TRIGGER, SLOT = range(3)
# A window with more events gets several tables, which keeps the cost linear in the events.
MAX_ROWS = 32


class SlotTable:
    """The tables of a batch: one for each window's rows with triggers, and one for its rows without.

    A table's header is the prompts of its event types. A row is a trigger cell and a slot for each mention of a
    role in its type's prompt. `rows` must be in the order that `table_order` gives.

    Attributes:
        row_window, table_window: [rows] and [tables]
        table_rows, row_slots, table_slots, cells: How rows, slots and cells are grouped.
        slot_column: [slots]
        kind, event_type, column, row: [cells], with -1 where a cell has no column or no row.
        trigger_cells, slot_cells: [rows] and [slots], their indices among the cells.
    """

    def __init__(self, text: TextBatch, prompts: Prompts, rows: Rows) -> None:
        self.rows, self.prompts = rows, prompts
        self.row_window = text.words.group[rows.start]
        runs = Packing(_table_key(text, rows).unique_consecutive(return_counts=True)[1])
        row_table = (runs.position % MAX_ROWS == 0).cumsum(0) - 1
        self.table_rows = Packing(row_table.bincount())
        self.table_window = self.row_window[self.table_rows.starts]

        types = len(prompts.type_tokens)
        headers = (row_table * types + rows.event_type).unique()
        header, self._header_tokens = prompts.tokens.select(headers % types)
        self.row_slots, self._slot_mentions = prompts.mentions.select(rows.event_type)
        slot_row = self.row_slots.group
        self.slot_column = prompts.token_column[prompts.mention_spans[self._slot_mentions, 0]]
        self.table_slots = Packing.of(row_table[slot_row], len(self.table_rows))

        table, self._order = torch.cat([(headers // types)[header.group], row_table, row_table[slot_row]]).sort(
            stable=True
        )
        self.cells = BlockPacking(table.bincount())
        counts = [len(header.group), len(rows), len(slot_row)]
        _, self.trigger_cells, self.slot_cells = self._order.argsort().split(counts)
        self.kind = torch.repeat_interleave(table.new_tensor(counts))[self._order]
        self.event_type = self._join((headers % types)[header.group], rows.event_type, rows.event_type[slot_row])
        no_column, no_row = torch.full_like(row_table, -1), torch.full_like(header.group, -1)
        self.column = self._join(prompts.token_column[self._header_tokens], no_column, self.slot_column)
        self.row = self._join(no_row, torch.arange(len(rows), device=table.device), slot_row)

    def first_states(self, prompt_states: Tensor, word_states: Tensor) -> Tensor:
        """[cells, hidden]. A trigger cell averages its trigger and its type's name, or whichever it has."""
        rows, prompts = self.rows, self.prompts
        name_starts, name_ends = prompts.name_spans[rows.event_type].T
        parts = rows.has_trigger.int() + (name_ends > name_starts).int()
        triggers = span_means(word_states, rows.start, rows.end) + span_means(prompt_states, name_starts, name_ends)
        triggers = triggers / parts.clamp(min=1)[:, None]
        roles = span_means(prompt_states, *prompts.mention_spans[self._slot_mentions].T)
        slots = (roles + triggers.index_select(0, self.row_slots.group)) / 2
        return self._join(prompt_states.index_select(0, self._header_tokens), triggers, slots)

    def visibility(self) -> Tensor:
        """[tables, cells, cells], true where the first cell attends to the second."""
        kind = self.cells.pad(self.kind, -1)
        asking, seen = kind[:, :, None], kind[:, None, :]

        def shares(values: Tensor) -> Tensor:
            padded = self.cells.pad(values, -1)
            return (padded[:, :, None] == padded[:, None, :]) & (padded[:, None, :] >= 0)

        header_and_slot = (asking == HEADER) != (seen == HEADER)
        return (
            ((asking == seen) & (seen != SLOT))
            | shares(self.row)
            | (shares(self.column) & header_and_slot)
            | (shares(self.event_type) & (asking == HEADER) & (seen == TRIGGER))
        )

    def _join(self, header: Tensor, triggers: Tensor, slots: Tensor) -> Tensor:
        return torch.cat([header, triggers, slots]).index_select(0, self._order)


def table_order(text: TextBatch, rows: Rows) -> Tensor:
    """The order that puts each table's rows together, by position, whatever order they were given in."""
    by_position = (rows.start * (int(rows.event_type.max()) + 1) + rows.event_type).argsort(stable=True)
    return by_position[_table_key(text, rows)[by_position].argsort(stable=True)]


def _table_key(text: TextBatch, rows: Rows) -> Tensor:
    return 2 * text.words.group[rows.start] + rows.has_trigger
