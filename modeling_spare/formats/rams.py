"""RAMS (Ebner et al., 2020): one event a line, with token offsets and inclusive ends."""

from typing import Any

from ..documents import Document
from .tokens import TokenText

_ROLE_PREFIX = len("evt089arg01")


def from_rams(row: dict[str, Any]) -> Document:
    text = TokenText.joined([token for sentence in row["sentences"] for token in sentence])
    return {
        "id": row["doc_key"],
        "text": text.text,
        "events": [
            {
                "event_type": types[0][0],
                "trigger": text.span(first, last + 1),
                "arguments": [
                    {"role": label[_ROLE_PREFIX:], **text.span(start, end + 1)}
                    for trigger, (start, end), label in row["gold_evt_links"]
                    if trigger == [first, last]
                ],
            }
            for first, last, types in row["evt_triggers"]
        ],
        "events_complete": False,
    }
