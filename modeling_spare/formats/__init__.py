"""Reading and writing documents. A file's extension picks its reader."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..documents import Document, InputError, parse_document
from .jsonl import read_jsonl, to_line

__all__ = ["read_documents", "write_documents"]
logger = logging.getLogger(__name__)


def read_documents(path: str | Path) -> Iterator[Document]:
    """The checked documents of a file, one at a time."""
    path = Path(path)
    if not path.is_file():
        fault = "is a folder; name the files in it" if path.is_dir() else "does not exist; check the path"
        raise InputError(f"{path} {fault}.")
    if path.suffix.lower() not in _READERS:
        kinds = ", ".join(filter(None, _READERS))
        raise InputError(f"{path}: cannot read {path.suffix} files. Save it as one of: {kinds}.")
    return _READERS[path.suffix.lower()](path)


def write_documents(documents: Iterable[Document], path: str | Path) -> None:
    """Write a new JSON Lines file. It appears under its name only when it is whole."""
    path = Path(path)
    if path.suffix.lower() not in (".jsonl", ".jsonlines"):
        raise InputError(f"{path}: the output must be a .jsonl file.")
    if path.exists():
        raise InputError(f"{path} exists, and is not overwritten. Give a new name, or remove it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("xb") as file:
            file.writelines(to_line(document).encode() for document in documents)
    except BaseException:
        if partial.is_file() and partial.stat().st_size:
            logger.warning("The documents done so far are in %s.", partial)
        else:
            partial.unlink(missing_ok=True)
        raise
    partial.replace(path)


def _read_text(path: Path) -> Iterator[Document]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8 text.")
    yield {"id": str(path), "text": text}


def _read_parquet(path: Path) -> Iterator[Document]:
    import pyarrow.parquet

    try:
        rows = (row for batch in pyarrow.parquet.ParquetFile(path).iter_batches(256) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield parse_document(row, f"{path}, row {number}", f"{path.name}:{number}")
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Write it again.") from None


_READERS: dict[str, Callable[[Path], Iterator[Document]]] = {
    "": _read_text,
    ".txt": _read_text,
    ".md": _read_text,
    ".jsonl": read_jsonl,
    ".jsonlines": read_jsonl,
    ".json": read_jsonl,
    ".parquet": _read_parquet,
}
