"""PHEE (Sun et al., 2022): one sentence a line. An event lists its trigger, then its arguments, with inclusive ends."""

from typing import Any

from ..documents import Document
from .tokens import TokenText


def from_phee(row: dict[str, Any]) -> Document:
    text = TokenText.joined(row["sentence"])
    return {
        "id": row["id"],
        "text": text.text,
        "events": [
            {
                "event_type": event_type,
                "trigger": text.span(first, last + 1),
                "arguments": [{"role": role, **text.span(start, end + 1)} for start, end, role in arguments],
            }
            for (first, last, event_type), *arguments in row["event"]
        ],
    }
