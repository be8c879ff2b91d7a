"""Reads and writes annotated documents in any supported format, which is told from the content."""

import json
import logging
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..documents import Document, InputError
from . import doccano, label_studio
from .brat import annotation_files, read_brat, write_brat
from .columnar import write_documents_parquet
from .jsonl import read_jsonl, to_line
from .readers import Corpus
from .rows import Columns, Row
from .span_graph import Losses, SpanGraph, mark_events
from .text import decode_text

logger = logging.getLogger(__name__)
ERRORS_SHOWN = 20


class Annotations(NamedTuple):
    documents: list[Document]
    errors: list[InputError]
    losses: Losses


def read_annotations(
    source: str | Path, event_types: Collection[str] | None = None, split: str | None = None
) -> Annotations:
    """All of an input's good documents, an error for each bad one, and what the document format cannot hold.

    `event_types` tells triggers from entities in Label Studio and doccano files.
    """
    corpus, path = Corpus([source], split=split), Path(source)
    found = Annotations([], [], Counter())
    items: Iterable[Any]
    if annotation_files(path):
        items = read_brat(path, found.losses)
    elif rows := _tool_rows(path):
        items = list(_graphs(rows, found.losses))
        mark_events([item for item in items if isinstance(item, SpanGraph)], event_types)
    else:
        items = corpus
    for item in items:
        try:
            if isinstance(item, InputError):
                raise item
            found.documents.append(item.to_document(found.losses) if isinstance(item, SpanGraph) else item.document)
        except InputError as error:
            found.errors.append(error)
    return found._replace(losses=+found.losses)


def load_annotations(
    source: str | Path, event_types: Collection[str] | None = None, split: str | None = None
) -> list[Document]:
    """The documents of an input that must have no errors. What cannot be carried over is logged."""
    documents, errors, losses = read_annotations(source, event_types, split)
    if errors:
        more = [f"... and {len(errors) - ERRORS_SHOWN:,} more; `spare check` lists all."] * (len(errors) > ERRORS_SHOWN)
        raise InputError("\n".join([*map(str, errors[:ERRORS_SHOWN]), *more]))
    log_losses(source, losses)
    return documents


def log_losses(place: object, losses: Losses) -> None:
    for cause, count in (+losses).most_common():
        logger.warning("%s: %s %s", place, f"{count:,}", cause)


def _tool_rows(path: Path) -> list[Row | InputError]:
    """The rows of a Label Studio or doccano file. Empty for any other input."""
    if not path.is_file() or path.suffix.lower() not in (".json", ".jsonl"):
        return []
    with path.open("rb") as file:
        is_list = re.match(rb"(\xef\xbb\xbf)?\s*\[", file.read(1000))
        file.seek(0)
        rows = iter(_list_items(file.read(), str(path)) if is_list else read_jsonl(file, str(path), Columns()))
        leading: list[Row | InputError] = []
        for row in rows:
            leading.append(row)
            if isinstance(row, Row):
                is_tool = label_studio.is_task(row.fields) or doccano.is_example(row.fields)
                if is_list and not is_tool:
                    raise InputError(
                        f'{path} is a JSON list, but not of Label Studio tasks. Export as "JSON", not "JSON-MIN".'
                    )
                return [*leading, *rows] if is_tool else []
    return []


def _list_items(content: bytes, name: str) -> list[Row]:
    try:
        items = json.loads(decode_text(content, name))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). Export it again.") from None
    return [Row(f"{name}, task {number}", "", item) for number, item in enumerate(items, 1)]


def _graphs(rows: list[Row | InputError], losses: Losses) -> Iterator[SpanGraph | InputError]:
    # An export always has the key "annotations". A file without it is one of pre-annotations, to be imported.
    is_export = any(isinstance(r, Row) and label_studio.is_task(r.fields) and "annotations" in r.fields for r in rows)
    for row in rows:
        try:
            if isinstance(row, InputError):
                raise row
            if not label_studio.is_task(row.fields):
                yield doccano.from_example(row.fields, row.place)
            elif graph := label_studio.from_task(row.fields, row.place, not is_export, losses):
                yield graph
        except InputError as error:
            yield error
        except (LookupError, TypeError, AttributeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            yield InputError(
                f"{getattr(row, 'place', '')}: this is not as the tool writes it: {cause}. Export it again."
            )


WRITERS: dict[str, Callable[[Iterable[Document], Path, Losses], object]] = {
    "jsonl": lambda documents, path, losses: path.write_bytes(b"".join(map(to_line, documents))),
    "parquet": lambda documents, path, losses: write_documents_parquet(documents, path),
    "brat": write_brat,
    "label-studio": label_studio.write_label_studio,
    "doccano": doccano.write_doccano,
}
_BY_SUFFIX = {".jsonl": "jsonl", ".parquet": "parquet", ".json": "label-studio", "": "brat"}


def write_annotations(documents: Iterable[Document], output: str | Path, kind: str | None = None) -> Losses:
    """Write a new file, or a new folder for brat. Returns what that format cannot hold.

    By default `.jsonl` and `.parquet` are the document format, `.json` is Label Studio's, and no extension is brat.
    """
    output = Path(output)
    kind = kind or _BY_SUFFIX.get(output.suffix.lower())
    if kind not in WRITERS:
        raise InputError(f"{output}: cannot tell which format to write. Give --to with one of {', '.join(WRITERS)}.")
    if output.exists():
        raise InputError(f"{output} exists, and is not overwritten. Give a new name, or remove it.")
    losses: Losses = Counter()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as folder:
        WRITERS[kind](documents, Path(folder, "output"), losses)
        Path(folder, "output").rename(output)
    return +losses
