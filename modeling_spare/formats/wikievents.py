"""WikiEvents (Li, Ji and Han, 2021): one document a line, with token offsets and exclusive ends."""

from itertools import accumulate
from typing import Any

from ..documents import Document, Event, Span
from .tokens import TokenText


def from_wikievents(row: dict[str, Any]) -> Document:
    starts = set(accumulate(len(tokens) for tokens, _ in row["sentences"]))
    text = TokenText.aligned(row["text"], row["tokens"], starts)
    document: Document = {"id": row["doc_id"], "text": text.text, "events": mentioned_events(row, text)}
    # Rebuilt copies of the training set list only the arguments for some documents.
    if row.get("entities_source") != "arguments_only":
        document["entities"] = [{**span} for span in _entities(row, text).values()]
    return document


def mentioned_events(row: dict[str, Any], text: TokenText) -> list[Event]:
    """The row's `event_mentions`, whose arguments point at its `entity_mentions`."""
    entities = _entities(row, text)
    return [
        {
            "event_type": event["event_type"],
            "trigger": text.span(event["trigger"]["start"], event["trigger"]["end"]),
            "arguments": [{"role": item["role"], **entities[item["entity_id"]]} for item in event["arguments"]],
        }
        for event in row["event_mentions"]
    ]


def _entities(row: dict[str, Any], text: TokenText) -> dict[str, Span]:
    return {entity["id"]: text.span(entity["start"], entity["end"]) for entity in row["entity_mentions"]}
