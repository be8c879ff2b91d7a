"""A row of any input, and which of its columns make a document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..documents import Document, InputError, parse_document

# In order of preference, as `column_key` spells them.
TEXT_NAMES = ("text", "body", "content", "fulltext", "articletext", "maintext", "article", "document", "sentence")
ID_NAMES = ("id", "docid", "documentid", "articleid", "uid", "uuid", "guid")


class Row(NamedTuple):
    place: str  # for errors
    default_id: str
    fields: Any
    plain: bool = False  # its cells are all text, so a column called "events" holds no annotations


class Record(NamedTuple):
    """A document, with the input's other columns that are carried through to the output."""

    document: Document
    kept: dict[str, Any]
    place: str


def column_key(name: object) -> str:
    return "".join(character for character in str(name).casefold() if character.isalnum())


@dataclass(frozen=True)
class Columns:
    """The columns to read. Names match whatever their case and spacing. None stands for the usual names.

    `annotations` are the document format's own fields. Those left out are ignored, whatever they hold.
    """

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ("events", "entities", "syntax", "events_complete")

    @property
    def text_keys(self) -> tuple[str, ...]:
        return (column_key(self.text),) if self.text else TEXT_NAMES

    def resolve(self, names: Iterable[str], place: str) -> tuple[str, str | None, list[str]]:
        """The names, as the input spells them, of the text column, the id column if any, and the kept columns."""
        names = list(names)

        def find(wanted: str | None, usual: tuple[str, ...], flag: str) -> str | None:
            keys = (column_key(wanted),) if wanted else usual
            found = [name for name in names if name == wanted] or [name for name in names if column_key(name) in keys]
            found = [name for name in found if column_key(name) == keys[0]] or found
            if len(found) > 1:
                raise InputError(f"{place}: columns {found} could each be meant. Name one with {flag}, or rename one.")
            if not found and (wanted or usual is TEXT_NAMES):
                raise InputError(f"{place}: no column {wanted or usual[0]!r} among {names}. Name one with {flag}.")
            return found[0] if found else None

        text = str(find(self.text, TEXT_NAMES, "--text-column"))
        return text, find(self.id, ID_NAMES, "--id-column"), [str(find(name, (), "--keep")) for name in self.keep]

    def record(self, row: Row) -> Record:
        fields, kept = row.fields, {}
        if isinstance(fields, Mapping):
            # Rows of JSON Lines need not all have the same keys.
            absent = {name: None for name in self.keep if column_key(name) not in map(column_key, fields)}
            fields = {**fields, **absent}
            text, name, keep = self.resolve(fields, row.place)
            kept = {wanted: fields[found] for wanted, found in zip(self.keep, keep, strict=True)}
            identifier = None if name is None or fields[name] == "" else fields[name]
            annotations = {} if row.plain else {key: fields.get(key) for key in self.annotations}
            fields = {**annotations, "text": fields[text], "id": identifier}
        return Record(parse_document(fields, row.place, row.default_id), kept, row.place)
