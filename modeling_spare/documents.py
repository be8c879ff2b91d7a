"""The one document format that training, prediction and scoring share."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NotRequired, TypedDict


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the fix."""


class Span(TypedDict):
    """Characters `text[start:end]` of a document."""

    word: str
    start: int
    end: int


class Entity(Span):
    entity_type: NotRequired[str]  # kept for annotation tools; the model does not use it


class Argument(Entity):
    role: str
    score: NotRequired[float]
    event: NotRequired[int]  # the index of the event that this argument is; also kept only for annotation tools


class SyntaxSpan(Span):
    """A predicate, subject or object, which teaches the role attention's tagger."""

    label: str


class Event(TypedDict):
    event_type: str
    score: NotRequired[float]
    trigger: Span | None
    arguments: list[Argument]


class Document(TypedDict):
    """A text and what is known of it. An absent list means unknown; an empty one means none."""

    id: str
    text: str
    events: NotRequired[list[Event]]
    entities: NotRequired[list[Entity]]
    syntax: NotRequired[list[SyntaxSpan]]
    events_complete: NotRequired[bool]


MAX_CHARACTERS = 100_000_000
SYNTAX_LABELS = ("predicate", "subject", "object")


def span_of(text: str, start: int, end: int) -> Span:
    return {"word": text[start:end], "start": start, "end": end}


def parse_document(raw: object, place: str, default_id: str = "") -> Document:
    """Check a string or a mapping, and return it as a document with every `word` filled in.

    `place` says where the input came from, for errors. A null field counts as an absent one, because
    that is how Parquet and `datasets` store it.
    """
    if isinstance(raw, str):
        raw = {"text": raw}
    if not isinstance(raw, Mapping):
        raise InputError(f'{place}: expected a string or a dict with "text", got {_describe(raw)}.')
    name = raw.get("id")
    if name is not None:
        place = f"{place}, document {name!r}"
    text = _field(raw, "text", str, "a string", place)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{place}: a text has at most {MAX_CHARACTERS:,} characters, and this has {len(text):,}. "
            "Split it into its articles or chapters."
        )
    document: Document = {"id": default_id if name is None else str(name), "text": text}
    if raw.get("events") is not None:
        document["events"] = [_event(event, text, where) for event, where in _items(raw, "events", place)]
    if raw.get("entities") is not None:
        document["entities"] = [_entity(span, text, where) for span, where in _items(raw, "entities", place)]
    if raw.get("syntax") is not None:
        document["syntax"] = [_syntax(span, text, where) for span, where in _items(raw, "syntax", place)]
    if raw.get("events_complete") is not None:
        document["events_complete"] = _field(raw, "events_complete", bool, "true or false", place)
    return document


def _event(raw: Mapping[str, Any], text: str, place: str) -> Event:
    trigger = raw.get("trigger")
    if trigger is not None:
        trigger = _field(raw, "trigger", Mapping, 'a dict with "start" and "end"', place)
        trigger = _span(trigger, text, f"{place}.trigger")
    event: Event = {
        "event_type": _field(raw, "event_type", str, "a string", place),
        "trigger": trigger,
        "arguments": [],
    }
    if raw.get("arguments") is not None:
        event["arguments"] = [_argument(item, text, where) for item, where in _items(raw, "arguments", place)]
    if raw.get("score") is not None:
        event["score"] = float(_field(raw, "score", Real, "a number", place))
    return event


def _argument(raw: Mapping[str, Any], text: str, place: str) -> Argument:
    argument: Argument = {"role": _field(raw, "role", str, "a string", place), **_entity(raw, text, place)}
    if raw.get("event") is not None:
        argument["event"] = int(_field(raw, "event", Integral, "a whole number", place))
    if raw.get("score") is not None:
        argument["score"] = float(_field(raw, "score", Real, "a number", place))
    return argument


def _entity(raw: Mapping[str, Any], text: str, place: str) -> Entity:
    entity: Entity = {**_span(raw, text, place)}
    if raw.get("entity_type") is not None:
        entity["entity_type"] = _field(raw, "entity_type", str, "a string", place)
    return entity


def _syntax(raw: Mapping[str, Any], text: str, place: str) -> SyntaxSpan:
    if raw.get("label") not in SYNTAX_LABELS:
        raise InputError(f'{place}: "label" must be one of {", ".join(SYNTAX_LABELS)}, got {raw.get("label")!r}.')
    return {"label": raw["label"], **_span(raw, text, place)}


def _span(raw: Mapping[str, Any], text: str, place: str) -> Span:
    start, end = (int(_field(raw, key, Integral, "a whole number", place)) for key in ("start", "end"))
    word = raw.get("word")
    if not 0 <= start < end <= len(text):
        fault = f"is empty or outside the text, which has {len(text)} characters"
    elif word is not None and word != text[start:end]:
        fault = f'is {text[start:end]!r}, but its "word" is {word!r}'
    elif text[start:end].isspace():
        fault = "holds only white space"
    else:
        return span_of(text, start, end)
    raise InputError(f"{place}: span {start}:{end} {fault}. {offset_advice(text, start, end, word)}")


def offset_advice(text: str, start: int, end: int, word: object) -> str:
    if isinstance(word, str) and word:
        units = text.encode("utf-16-le", "surrogatepass")
        if units[2 * start : 2 * end] == word.encode("utf-16-le", "surrogatepass"):
            return "These offsets count UTF-16 units, as JavaScript does; convert them to Unicode characters."
        if text.replace("\r\n", "\n")[start:end] == word:
            return "These offsets count each CRLF as one character; convert the text's line ends to LF."
        found = [at for at in (text.find(word, max(start, 0)), text.rfind(word, 0, max(end, 0))) if at >= 0]
        if found:
            nearest = min(found, key=lambda at: abs(at - start))
            return f"The nearest {word!r} is at {nearest}:{nearest + len(word)}; correct the offsets."
    return "Give offsets in characters from 0, with the end exclusive."


def _field(raw: Mapping[str, Any], key: str, kind: type, expected: str, place: str) -> Any:
    if key not in raw:
        keys = ", ".join(map(repr, raw)) or "none"
        raise InputError(f'{place}: "{key}" is missing; add it as {expected}. Keys found: {keys}.')
    value = raw[key]
    if kind is Integral and isinstance(value, float) and value.is_integer():  # as pandas writes whole numbers
        return int(value)
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise InputError(f'{place}: "{key}" must be {expected}, got {_describe(value)}.')
    return value


def _items(raw: Mapping[str, Any], key: str, place: str) -> list[tuple[Mapping[str, Any], str]]:
    """The dicts in the list `raw[key]`, each with its place."""
    values = raw[key]
    if isinstance(values, str) or not isinstance(values, Sequence):
        raise InputError(f'{place}: "{key}" must be a list, got {_describe(values)}.')
    items = [(value, f"{place}, {key}[{index}]") for index, value in enumerate(values)]
    for value, where in items:
        if not isinstance(value, Mapping):
            raise InputError(f"{where}: expected a dict, got {_describe(value)}.")
    return items


def _describe(value: object) -> str:
    kind = float if isinstance(value, float) else type(value)
    return "None" if value is None else f"{kind.__name__} {repr(value)[:60]}"
