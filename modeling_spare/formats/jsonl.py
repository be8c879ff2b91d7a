"""JSON Lines of documents, or of a known corpus's rows."""

import json
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from ..documents import Document, InputError
from .geneva import from_geneva
from .phee import from_phee
from .rams import from_rams
from .rows import Columns, Row
from .wikievents import from_wikievents

# Each corpus by a key that no later one's rows have.
_CORPORA: dict[str, tuple[str, Callable[[dict[str, Any]], Document]]] = {
    "gold_evt_links": ("RAMS", from_rams),
    "s_start": ("PHEE", from_phee),
    "wnd_id": ("GENEVA", from_geneva),
    "event_mentions": ("WikiEvents", from_wikievents),
}


class _TypedNumber(float):
    """A number that remembers its spelling, so that the id 1.10 does not become 1.1."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


def read_jsonl(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row | InputError]:
    for number, line in enumerate(file, 1):
        content = line.removeprefix(b"\xef\xbb\xbf").strip()
        if number == 1 and (b"\0" in content[:4] or content[:2] in (b"\xff\xfe", b"\xfe\xff")):
            raise InputError(f"{name} holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8 text.")
        if number == 1 and content in (b"[", b"{"):
            raise InputError(f"{name} is JSON spread over many lines. Put one whole document on each line.")
        if content:
            place = f"{name}, line {number}"
            try:
                yield Row(place, f"{name}:{number}", _parse_line(content, place))
            except InputError as error:
                yield error


def _parse_line(line: bytes, place: str) -> Any:
    try:
        row = json.loads(line.decode(), parse_float=_TypedNumber)
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: this is not valid JSON ({error}). Put one whole document on each line.") from None
    if isinstance(row, list):
        raise InputError(f"{place}: this is a JSON list. Put one document on each line, with no list around them.")
    for key, (name, convert) in _CORPORA.items():
        if isinstance(row, dict) and key in row:
            try:
                return convert(row)
            except (LookupError, TypeError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise InputError(f"{place}: this is not a valid {name} row: {cause}. Use the release's file.") from None
    return row


def to_line(row: object) -> bytes:
    """One line of JSON. Lone surrogates, and the characters that some readers take for line ends, are escaped."""
    line = json.dumps(row, ensure_ascii=False, default=str)
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line.encode("utf-8", "backslashreplace") + b"\n"
