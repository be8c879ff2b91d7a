import pytest
from tiny import SCHEMA, make_document

from modeling_spare import EventType, InputError, Schema
from modeling_spare.documents import MAX_CHARACTERS, parse_document


def with_trigger(text, **trigger):
    return {"id": "d7", "text": text, "events": [{"event_type": "X", "trigger": trigger}]}


def test_words_are_filled_in_and_null_means_absent():
    document = parse_document({**with_trigger("He left.", start=3.0, end=7), "entities": None}, "here")
    assert document["events"] == [
        {"event_type": "X", "trigger": {"word": "left", "start": 3, "end": 7}, "arguments": []}
    ]
    assert "entities" not in document


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"Text": "a"}, r'"text" is missing.*Keys found: \'Text\''),
        ({"text": "a", "events": "none"}, '"events" must be a list'),
        ({"text": "a", "events": [3]}, r"events\[0\]: expected a dict"),
        (with_trigger("He left.", start=3, end=70), r"'d7', events\[0\].trigger: span 3:70 .*has 8 characters"),
        (with_trigger("He left.", start="3", end=7), '"start" must be a whole number'),
        (with_trigger("He left.", start=2, end=3), "only white space"),
        (with_trigger("He left.", start=2, end=6, word="left"), "nearest 'left' is at 3:7"),
        (with_trigger("😀😀 He left. Bye", start=8, end=12, word="left"), "UTF-16"),
    ],
)
def test_bad_documents_are_explained(raw, message):
    with pytest.raises(InputError, match=f"^a.jsonl.*{message}"):
        parse_document(raw, "a.jsonl")


def test_a_text_past_the_size_limit_is_refused():
    text = " " * MAX_CHARACTERS
    assert parse_document(text, "here")["text"] is text
    with pytest.raises(InputError, match=r"here: .* this has 100,000,001\. Split it"):
        parse_document(text + "a", "here")


def test_schemas_round_trip_and_are_inferred():
    assert Schema.from_dict(SCHEMA.to_dict()) == SCHEMA
    inferred = Schema.infer([make_document(0, 20)])
    assert inferred.columns == [
        ("Conflict.Attack", "Attacker"),
        ("Conflict.Attack", "Target"),
        ("Justice.Arrest", "Detainee"),
        ("Justice.Arrest", "Jailer"),
    ]
    assert [len(Schema.load(name).event_types) for name in ("wikievents", "rams")] == [49, 139]


def test_prompts_are_split_into_role_mentions():
    event_type = EventType("Life.Die.Unspecified", ("DeadPerson", "Place"), "{DeadPerson} died in {Place|a town}")
    assert event_type.wording == "die"
    assert [piece for piece in event_type.pieces() if piece[1]] == [("dead person", "DeadPerson"), ("a town", "Place")]
    assert event_type.pieces(use_prompt=False) == [("dead person", "DeadPerson"), (",", None), ("place", "Place")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"format_version": 2, "event_types": []}, "Upgrade"),
        ({"event_types": []}, "at least one"),
        ({"event_types": [{"name": "A", "roles": ["B"], "prompt": "{C}"}]}, "Mention every role"),
        ({"event_types": [{"name": "A", "roles": [], "promt": ""}]}, r"event_types\[0\]"),
        ({"event_types": [{"name": "A", "roles": []}] * 2}, "twice"),
    ],
)
def test_bad_schemas_are_explained(data, message):
    with pytest.raises(InputError, match=message):
        Schema.from_dict(data)
