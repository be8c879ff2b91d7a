"""CSV and TSV as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from ..documents import MAX_CHARACTERS, InputError
from .rows import Columns, Row, column_key

# The last one stands for a single column, in which a comma is just a comma.
DELIMITERS = (",", ";", "\t", "|", "\x1f")
HEADER_WITHIN = 30
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_delimited(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row | InputError]:
    csv.field_size_limit(max(MAX_CHARACTERS, csv.field_size_limit()))
    lines = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape", newline="")
    top = list(islice(lines, HEADER_WITHIN))
    if not any(line.strip() for line in top):
        return
    if "\0" in top[0]:
        raise InputError(f"{name} holds NUL bytes, as UTF-16 and binary files do. Save it as CSV in UTF-8.")
    skipped, delimiter = _find_header(top, name, columns)
    is_spaced = f"{delimiter} " in top[skipped]  # typed as `id, text`
    reader = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
    header = [cell.strip() for cell in next(reader)]
    text, identifier, _ = columns.resolve(filter(None, header), f"{name}, line {skipped + 1}")
    # Some programs drop a row's empty last cells. But a row that ends early at its text may have lost the rest of it.
    named = max(index for index, cell in enumerate(header) if cell) + 1
    needed = min(named, max(header.index(text) + 2, header.index(identifier or text) + 1))
    number = 0
    while True:
        first = skipped + reader.line_num + 1
        place = f"{name}, line {first}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            number += 1
            last = skipped + reader.line_num
            place = place if last == first else f"{name}, lines {first} to {last}"
            yield InputError(f'{place}: a quotation mark is out of place ({error}). In a quoted cell, write it as "".')
            continue
        if not "".join(cells).strip() or [cell.strip().lstrip("\ufeff") for cell in cells] == header:
            continue
        number += 1
        if len(cells) < needed or any(cell.strip() for cell in cells[len(header) :]):
            yield InputError(
                f"{place}: the row has {len(cells)} cells and the header has {len(header)}. Put quotation marks "
                f"around a cell that holds {delimiter!r} or a line break."
            )
        elif any(map(_UNDECODED.search, cells)):
            yield InputError(f"{place}: this is not UTF-8 text. Save the file as CSV in UTF-8.")
        else:
            fields = dict(zip(header, cells + [""] * len(header), strict=False))
            yield Row(place, f"{name}:{number}", fields, plain=True)


def _find_header(lines: list[str], name: str, columns: Columns) -> tuple[int, str]:
    """The index of the first line that names a text column, and its delimiter."""
    for index, line in enumerate(lines):
        splits = {d: next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in reversed(DELIMITERS)}
        delimiter = max(splits, key=lambda d: len(splits[d]))
        if any(column_key(cell) in columns.text_keys for cell in splits[delimiter]):
            return index, delimiter
    first = next(line.strip() for line in lines if line.strip())
    raise InputError(
        f"{name}: no header names a column {columns.text or 'text'!r}; the file begins {first[:100]!r}. Add a header "
        "row, or name the column with --text-column."
    )
