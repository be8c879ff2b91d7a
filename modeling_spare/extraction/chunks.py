"""Chunks, the unit of work. They depend only on the input, so results are the same after a resume or a sharding."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..documents import InputError
from ..formats import Corpus
from ..formats.jsonl import to_line
from ..formats.rows import Record
from ..formats.tables import COLUMNS
from ..pipeline_spare import EventExtractionPipeline

logger = logging.getLogger(__name__)
CHUNK_CHARACTERS = 100_000
CHUNK_DOCUMENTS = 1000


@dataclass
class Summary:
    documents: int = 0
    events: int = 0
    arguments: int = 0
    errors: int = 0

    def count(self, result: dict[str, Any]) -> dict[str, Any]:
        self.documents += 1
        self.events += len(result["events"])
        self.arguments += sum(len(event["arguments"]) for event in result["events"])
        return result

    def __str__(self) -> str:
        skipped = f" Bad rows or files, listed above and left out: {self.errors:,}." if self.errors else ""
        return f"Documents: {self.documents:,}. Events: {self.events:,}. Arguments: {self.arguments:,}.{skipped}"


def chunks(extract: EventExtractionPipeline, corpus: Corpus, summary: Summary | None = None) -> Iterator[list[Record]]:
    """The good records, in chunks. With a `summary`, the bad ones are logged and counted."""
    if taken := [name for name in corpus.columns.keep if name in ("id", "text", "events", *COLUMNS)]:
        raise InputError(f"The output has its own column {taken[0]!r}. Rename the input's column to keep it.")
    chunk: list[Record] = []
    characters = 0
    for item in corpus:
        record = _checked(extract, item)
        if isinstance(record, InputError):
            if summary is not None:
                summary.errors += 1
                logger.error("%s", record)
            continue
        chunk.append(record)
        characters += len(record.document["text"])
        if characters >= CHUNK_CHARACTERS or len(chunk) == CHUNK_DOCUMENTS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _checked(extract: EventExtractionPipeline, record: Record | InputError) -> Record | InputError:
    if isinstance(record, InputError):
        return record
    try:
        extract.spare_processor.parse(record.document, record.place)
    except InputError as error:
        return error
    return record


def digest(chunk: list[Record]) -> str:
    return hashlib.sha256(to_line([(record.document, record.kept) for record in chunk])).hexdigest()[:16]


def run_chunk(extract: EventExtractionPipeline, chunk: list[Record]) -> list[dict[str, Any]]:
    found = extract([record.document for record in chunk])
    return [
        {"id": document["id"], "text": document["text"], "events": events, **kept}
        for (document, kept, _), events in zip(chunk, found, strict=True)
    ]


def extract_stream(extract: EventExtractionPipeline, corpus: Corpus, summary: Summary) -> Iterator[dict[str, Any]]:
    """Each document's id, text, events and kept columns."""
    for chunk in chunks(extract, corpus, summary):
        yield from map(summary.count, run_chunk(extract, chunk))
