"""GENEVA (Parekh et al., 2023): one sentence a line, with token offsets and exclusive ends."""

from typing import Any

from ..documents import Document
from .tokens import TokenText
from .wikievents import mentioned_events


def from_geneva(row: dict[str, Any]) -> Document:
    """Its entity mentions are the phrases that fill roles, not entities, so the document lists none."""
    text = TokenText.joined(row["tokens"])
    return {"id": row["wnd_id"], "text": text.text, "events": mentioned_events(row, text)}
