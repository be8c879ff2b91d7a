"""Results as a table with one row for each argument, in CSV or Parquet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import numpy as np

from ..segmentation import cut_long_sentences, split_sentences, split_words

COLUMNS = {
    "document_id": "string",
    "event": "int64",
    "event_type": "string",
    "event_score": "float64",
    "trigger": "string",
    "trigger_start": "int64",
    "trigger_end": "int64",
    "role": "string",
    "argument": "string",
    "argument_score": "float64",
    "argument_start": "int64",
    "argument_end": "int64",
    "sentence": "string",
}
# In text without sentence ends, the evidence is a piece of this many words.
EVIDENCE_WORDS = 150
ROW_GROUP = 5000
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?")
Result = Mapping[str, Any]


def argument_rows(results: Iterable[Result], kept: Sequence[str]) -> Iterator[list[Any]]:
    """Values for `COLUMNS` and then the kept columns. An event without arguments has one row."""
    for result in results:
        if not result["events"]:
            continue
        evidence, carried = _Evidence(result["text"]), [_as_text(result[name]) for name in kept]
        for number, event in enumerate(result["events"], 1):
            trigger = event["trigger"] or {}
            head = [
                result["id"],
                number,
                event["event_type"],
                event["score"],
                *map(trigger.get, ("word", "start", "end")),
            ]
            for argument in event["arguments"] or [{}]:
                values = map(argument.get, ("role", "word", "score", "start", "end"))
                row = [*head, *values, evidence.around([span for span in (trigger, argument) if span]), *carried]
                yield [value.encode("utf-8", "replace").decode() if isinstance(value, str) else value for value in row]


class _Evidence:
    def __init__(self, text: str) -> None:
        words = split_words(text)
        bounds = cut_long_sentences(split_sentences(text, words), np.arange(len(words.forms) + 1), EVIDENCE_WORDS)
        self.text, self.starts, self.ends = text, words.starts[bounds[:-1]], words.ends[bounds[1:] - 1]

    def around(self, spans: Sequence[Mapping[str, Any]]) -> str:
        """The sentences from the first span's to the last one's, on one line."""
        if not spans or not len(self.starts):
            return ""
        first = self.starts.searchsorted(min(span["start"] for span in spans), "right") - 1
        last = self.starts.searchsorted(max(span["end"] for span in spans), "left") - 1
        return " ".join(self.text[self.starts[max(first, 0)] : self.ends[max(last, 0)]].split())


def _as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def write_csv(results: Iterable[Result], file: BinaryIO, kept: Sequence[str]) -> None:
    # Excel needs the byte order mark to read UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_defused, [*COLUMNS, *kept]))
    writer.writerows(map(_defused, row) for row in argument_rows(results, kept))
    text.detach()


def _defused(value: object) -> object:
    """A spreadsheet runs a cell that looks like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def write_parquet(results: Iterable[Result], file: BinaryIO, kept: Sequence[str]) -> None:
    import pyarrow.parquet

    schema = pyarrow.schema({**COLUMNS, **dict.fromkeys(kept, "string")}.items())
    rows = argument_rows(results, kept)
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, ROW_GROUP)):
            writer.write_table(pyarrow.table([list(column) for column in zip(*group, strict=True)], schema=schema))
