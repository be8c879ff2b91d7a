"""What a run makes of its documents before it trains. `spare check` reports the same."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..documents import Document, InputError, parse_document
from ..evaluation.protocols import require_events
from ..schema import Schema
from ..segmentation import split_words
from .overlap import without_shared_text

logger = logging.getLogger(__name__)
DEV_SHARE, MOST_DEV_DOCUMENTS, FEWEST_TO_SPLIT = 0.15, 300, 20
RARE = 5
SPAN_WORDS = (10, 60)  # the bounds of the limit that is chosen from the data


class Prepared(NamedTuple):
    documents: list[Document]
    dev: list[Document]
    schema: Schema
    max_span_words: int
    notes: list[str]


def parse_annotated(rows: Iterable[Any], name: str) -> list[Document]:
    documents = [parse_document(row, f"{name}, item {index}", str(index)) for index, row in enumerate(rows)]
    require_events(documents)
    return documents


def prepare(
    rows: Iterable[Any], dev_rows: Iterable[Any] | None, held_out: Iterable[Any], schema: Schema | None, seed: int
) -> Prepared:
    """`dev_rows=None` sets some training documents aside as dev."""
    documents, notes = parse_annotated(rows, "training data"), []
    schema = schema or Schema.infer(documents)
    dev = parse_annotated(dev_rows or [], "dev data")
    if dev_rows is None and len(documents) >= FEWEST_TO_SPLIT:
        documents, dev = _split(documents, seed)
        notes.append(f"Set {len(dev):,} documents aside as dev.")
    held = [parse_document(row, f"held-out data, item {index}") for index, row in enumerate(held_out)]
    documents, shared = without_shared_text(documents, [*dev, *held])
    if shared and not documents:
        raise InputError("All the training text is also in the dev or held-out documents. Keep them separate.")
    if shared:
        notes.append(f"Left out {shared:,} training words that are also in the dev or held-out documents.")
    if _lists_only_arguments(documents):
        documents = [_without_entities(document) for document in documents]
        notes.append("Nearly every entity is an argument, so the lists are taken as incomplete and not trained on.")
    return Prepared(documents, dev, schema, _span_limit(documents), notes + _label_notes(documents, dev, schema))


def _split(documents: list[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Documents with the same text stay together."""
    texts = sorted({document["text"] for document in documents})
    chosen = set(random.Random(seed).sample(texts, min(MOST_DEV_DOCUMENTS, round(DEV_SHARE * len(texts)))))
    return [d for d in documents if d["text"] not in chosen], [d for d in documents if d["text"] in chosen]


def _lists_only_arguments(documents: Sequence[Document]) -> bool:
    """Tools often hold only the spans that take part in events. As graph nodes, those would give the answers away."""
    used = []
    for document in documents:
        arguments = {(item["start"], item["end"]) for event in document["events"] for item in event["arguments"]}
        used += [(span["start"], span["end"]) in arguments for span in document.get("entities", [])]
    return bool(used) and sum(used) >= 0.95 * len(used)


def _without_entities(document: Document) -> Document:
    copy = document.copy()
    copy.pop("entities", None)
    return copy


def _span_limit(documents: Sequence[Document]) -> int:
    """The length that 99.5% of the arguments fit in."""
    lengths = [0]
    for document in documents:
        words = split_words(document["text"])
        spans = (words.covering(a["start"], a["end"]) for event in document["events"] for a in event["arguments"])
        lengths += [end - start for start, end in spans]
    return int(np.clip(np.quantile(lengths, 0.995, method="higher"), *SPAN_WORDS))


def _label_notes(documents: Sequence[Document], dev: Sequence[Document], schema: Schema) -> list[str]:
    def count(some: Sequence[Document]) -> tuple[Counter[str], Counter[tuple[str, str]]]:
        events = [event for document in some for event in document["events"]]
        roles = Counter((event["event_type"], item["role"]) for event in events for item in event["arguments"])
        return Counter(event["event_type"] for event in events), roles

    (types, roles), (dev_types, dev_roles) = count(documents), count(dev)
    groups = {
        "Event types that the schema lacks": [
            (n, c) for n, c in (types + dev_types).items() if n not in schema.type_ids
        ],
        "Roles that the schema lacks": [
            ("/".join(n), c)
            for n, c in (roles + dev_roles).items()
            if n not in schema.column_ids and n[0] in schema.type_ids
        ],
        f"Event types with under {RARE} training examples": [(n, types[n]) for n in schema.type_ids if types[n] < RARE],
        f"Roles with under {RARE} training examples": [
            ("/".join(n), roles[n]) for n in schema.columns if roles[n] < RARE <= types[n[0]]
        ],
    }
    return [f"{title} ({len(found)}): {_some(found)}" for title, found in groups.items() if found]


def _some(found: list[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in found[:12]) + ", ..." * (len(found) > 12)
