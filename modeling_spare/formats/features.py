"""The document format as `datasets` features."""

from datasets import Features, List, Value

_SPAN = {"word": Value("string"), "start": Value("int64"), "end": Value("int64")}
_ENTITY = {**_SPAN, "entity_type": Value("string")}
EVENTS = List(
    {
        "event_type": Value("string"),
        "score": Value("float64"),
        "trigger": _SPAN,
        "arguments": List({"role": Value("string"), **_ENTITY, "score": Value("float64"), "event": Value("int64")}),
    }
)
DOCUMENTS = Features(
    {
        "id": Value("string"),
        "text": Value("string"),
        "events": EVENTS,
        "entities": List(_ENTITY),
        "syntax": List({"label": Value("string"), **_SPAN}),
        "events_complete": Value("bool"),
    }
)
