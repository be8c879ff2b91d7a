"""Plain text files."""

from collections.abc import Iterator
from typing import BinaryIO

from ..documents import InputError
from .rows import Columns, Row


def decode_text(content: bytes, name: str, encoding: str = "utf-8-sig") -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: byte {error.start} is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name} holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8 text.")
    return text


def read_text(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    yield Row(name, name, decode_text(file.read(), name))
