"""WikiEvents (Li, Ji and Han, 2021): one document a line, with token offsets and exclusive ends."""

from itertools import accumulate
from typing import Any

from ..documents import Document
from .tokens import TokenText


def from_wikievents(row: dict[str, Any]) -> Document:
    starts = set(accumulate(len(tokens) for tokens, _ in row["sentences"]))
    text = TokenText.aligned(row["text"], row["tokens"], starts)
    entities = {entity["id"]: text.span(entity["start"], entity["end"]) for entity in row["entity_mentions"]}
    document: Document = {
        "id": row["doc_id"],
        "text": text.text,
        "events": [
            {
                "event_type": event["event_type"],
                "trigger": text.span(event["trigger"]["start"], event["trigger"]["end"]),
                "arguments": [{"role": item["role"], **entities[item["entity_id"]]} for item in event["arguments"]],
            }
            for event in row["event_mentions"]
        ],
    }
    # Rebuilt copies of the training set list only the arguments for some documents.
    if row.get("entities_source") != "arguments_only":
        document["entities"] = [{**span} for span in entities.values()]
    return document
