"""JSON Lines of documents, or of WikiEvents or RAMS rows."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..documents import Document, InputError, parse_document
from .rams import from_rams
from .wikievents import from_wikievents

# Each corpus by a key that only its rows have.
_CORPORA: dict[str, tuple[str, Callable[[dict[str, Any]], Document]]] = {
    "gold_evt_links": ("RAMS", from_rams),
    "event_mentions": ("WikiEvents", from_wikievents),
}


def read_jsonl(path: Path) -> Iterator[Document]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                yield _parse_line(line, f"{path}, line {number}", f"{path.name}:{number}")


def _parse_line(line: bytes, place: str, default_id: str) -> Document:
    try:
        row = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: this is not valid JSON ({error}). Put one whole document on each line.") from None
    for key, (name, convert) in _CORPORA.items():
        if isinstance(row, dict) and key in row:
            try:
                row = convert(row)
            except (LookupError, TypeError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise InputError(f"{place}: this is not a valid {name} row: {cause}. Use the release's file.") from None
    return parse_document(row, place, default_id)


def to_line(document: Document) -> str:
    """One line of JSON. Lone surrogates, and the characters that some readers take for line ends, are escaped."""
    line = json.dumps(document, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"
