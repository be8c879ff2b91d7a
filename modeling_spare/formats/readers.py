"""Reads documents from files, folders, standard input and datasets. A file's extension picks its reader."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from ..documents import Document, InputError
from .brat import SUFFIXES as BRAT_SUFFIXES
from .columnar import is_dataset, read_dataset, read_parquet
from .delimited import read_delimited
from .jsonl import read_jsonl
from .rows import Columns, Record, Row
from .text import read_text

STANDARD_INPUT = "-"
WORK_SUFFIX = ".unfinished"


READERS: dict[str, Callable[[BinaryIO, str, Columns], Iterator[Row | InputError]]] = {
    "txt": read_text,
    "md": read_text,
    "csv": read_delimited,
    "tsv": read_delimited,
    "jsonl": read_jsonl,
    "jsonlines": read_jsonl,
    "ndjson": read_jsonl,
    "json": read_jsonl,
    "parquet": read_parquet,
}


@dataclass(frozen=True)
class Corpus:
    """Inputs and how to read them. Iterating streams each record, or the error that stands in for a bad one.

    Args:
        sources: Files, folders, `-` for standard input, saved datasets, or `hf://datasets/OWNER/NAME`.
        format: An extension that overrides the files' own. Standard input and files without one are text.
        split: The split of a dataset that has several.
        standard_input: A file to read in place of standard input.
    """

    sources: Sequence[str | Path]
    columns: Columns = field(default_factory=Columns)
    format: str | None = None
    split: str | None = None
    standard_input: Path | None = None

    def __post_init__(self) -> None:
        for source in map(str, self.sources):
            if source != STANDARD_INPUT and not is_dataset(source) and not Path(source).exists():
                raise InputError(f"{source} does not exist; check the path.")

    def __iter__(self) -> Iterator[Record | InputError]:
        for source in map(str, self.sources):
            for name in _files_in(Path(source)) if Path(source).is_dir() and not is_dataset(source) else [source]:
                try:
                    yield from map(self._record, self._rows(name))
                except InputError as error:
                    yield error
                except OSError as error:
                    yield InputError(f"{name} cannot be read: {error.strerror or error}")

    def _record(self, row: Row | InputError) -> Record | InputError:
        try:
            return row if isinstance(row, InputError) else self.columns.record(row)
        except InputError as error:
            return error

    def _rows(self, name: str) -> Iterator[Row | InputError]:
        if is_dataset(name):
            yield from read_dataset(name, self.split, self.columns)
            return
        kind = self.format or Path(name).suffix.lower().removeprefix(".") or "txt"
        if f".{kind}" in BRAT_SUFFIXES:
            raise InputError(
                f"{name} holds brat annotations. To extract events, give its .txt file. To read the annotations, "
                "give both files lower-case extensions, as brat does."
            )
        if kind not in READERS:
            raise InputError(
                f"{name}: cannot read .{kind} files. Save it as one of {', '.join(READERS)}, or give --input-format."
            )
        if name == STANDARD_INPUT and self.standard_input is None:
            yield from READERS[kind](sys.stdin.buffer, "stdin", self.columns)
            return
        with open(self.standard_input if name == STANDARD_INPUT and self.standard_input else name, "rb") as file:
            yield from READERS[kind](file, "stdin" if name == STANDARD_INPUT else name, self.columns)


def _files_in(folder: Path) -> Iterator[str]:
    """All files at any depth in name order, but hidden ones, Windows' own, brat's, and those of an unfinished run."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or path.name.lower() in ("thumbs.db", "desktop.ini"):
            continue
        if path.suffix in (*BRAT_SUFFIXES, ".conf"):
            continue
        if not path.is_dir():
            yield str(path)
        elif path.suffix != WORK_SUFFIX and not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
            yield from _files_in(path)


def read_documents(source: str | Path) -> Iterator[Document]:
    """The checked documents of one input. The first bad one raises its error."""
    for record in Corpus([source]):
        if isinstance(record, InputError):
            raise record
        yield record.document
