"""Annotation tools' formats."""

import json
import random
from collections import Counter

import pytest
from tiny import make_document, write_jsonl

from modeling_spare import InputError
from modeling_spare.formats import load_annotations, read_annotations, write_annotations

TEXT = "😀 Tam said Nia\r\nQuill hit Oren and Ilse."
ANN = """T1\tPerson 2 5\tTam
T2\tSay 6 10\tsaid
T3\tPerson 11 14;16 21\tNia Quill
T4\tAttack 22 25\thit
T5\tPerson 26 30\tOren
T6\tPerson 35 39\tIlse
E1\tSay:T2 Speaker:T1 Topic:E3
E2\tAttack:T4 Target:T1
E3\tAttack:T4 Attacker:T3 Target:T5 Target2:T6
R1\tKnows Arg1:T1 Arg2:T5
A1\tNegated E2
#1\tAnnotatorNotes T1\tunsure
"""
OUTPUTS = [("out", None), ("out.json", None), ("out.jsonl", "doccano"), ("out.jsonl", None), ("out.parquet", None)]


def brat(folder, ann=ANN, text=TEXT):
    (folder / "in").mkdir()
    (folder / "in" / "a.txt").write_bytes(text.encode())
    (folder / "in" / "a.ann").write_bytes(ann.encode())
    return folder / "in"


def summary(document):
    return [
        (e["event_type"], e["trigger"]["word"], [(a["role"], a["word"], a.get("event")) for a in e["arguments"]])
        for e in document["events"]
    ]


@pytest.mark.parametrize("ann", [ANN, "\ufeff" + ANN.replace("\n", "\r\n"), ANN.replace("\t", " ") + "\n\n"])
def test_brat_gives_events_and_counts_the_rest(ann, tmp_path):
    [document], errors, losses = read_annotations(brat(tmp_path, ann))
    assert summary(document) == [
        ("Say", "said", [("Speaker", "Tam", None), ("Topic", "hit", 2)]),
        ("Attack", "hit", [("Target", "Tam", None)]),
        ("Attack", "hit", [("Attacker", "Nia\r\nQuill", None), ("Target", "Oren", None), ("Target", "Ilse", None)]),
    ]
    assert [entity["entity_type"] for entity in document["entities"]] == ["Person"] * 4
    assert not errors
    assert losses == {f"{name} (left out)": 1 for name in ("relations between entities", "attributes", "notes")}


def test_a1_and_a2_files_numbered_roles_and_gaps(tmp_path):
    (tmp_path / "d.txt").write_text("p53 and p21 bind")
    (tmp_path / "d.a1").write_text("T1\tProtein 0 3\tp53\nT2\tProtein 0 1;9 11\tp 21\n")
    (tmp_path / "d.a2").write_text("T3\tBinding 12 16\tbind\nE1\tBinding:T3 Arg1:T1 Arg2:T2\n")
    (tmp_path / "unread.txt").write_text("Nobody has looked at this.")
    [document], _, losses = read_annotations(tmp_path)
    assert summary(document) == [("Binding", "bind", [("Arg1", "p53", None), ("Arg2", "p53 and p21", None)])]
    assert sorted(cause.split(" (")[0] for cause in losses) == [
        "discontinuous spans",
        "texts without an annotation file",
    ]


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        ("T1\tPerson 3 6\tTam", "line 1: span 3:6 .*UTF-16"),
        ("T1\tAttack 21 24\thit", "line 1: span 21:24 .*CRLF"),
        ("\nT1\tPerson two five", "line 2: .*not a brat annotation"),
        ("E1\tSay:T9", "line 1: .*its trigger T9"),
        ("T2\tSay 6 10\tsaid\nE1\tSay:T2 Speaker:T7", "refers to T7"),
    ],
)
def test_bad_brat_is_explained(ann, message, tmp_path):
    with pytest.raises(InputError, match=rf"a\.ann.*{message}"):
        load_annotations(brat(tmp_path, ann))


@pytest.mark.parametrize(("name", "kind"), OUTPUTS)
def test_every_format_round_trips(name, kind, tmp_path):
    documents = load_annotations(brat(tmp_path))
    assert write_annotations(documents, tmp_path / name, kind) == {}
    assert load_annotations(tmp_path / name) == documents
    with pytest.raises(InputError, match="not overwritten"):
        write_annotations(documents, tmp_path / name, kind)


@pytest.mark.parametrize(("name", "kind"), OUTPUTS[:3])
@pytest.mark.parametrize("seed", range(5))
def test_predictions_keep_their_offsets_in_every_tool(name, kind, seed, extract, tmp_path):
    text = "".join(random.Random(seed).choices(["Tam ", "😀", "é", "\r\n", "\n\n", "\t", "東", ". ", "𝒳y "], k=40))
    events = [event for event in extract(text, argument_threshold=0.05) if event["arguments"]]
    write_annotations([{"id": "a", "text": text, "events": events}], tmp_path / name, kind)

    def spans(events):
        return [
            (e["event_type"], e["trigger"], [(a["role"], a["start"], a["end"]) for a in e["arguments"]]) for e in events
        ]

    assert spans(load_annotations(tmp_path / name)[0]["events"]) == spans(events) != []


def test_brat_file_names_stay_in_the_folder_and_apart(tmp_path):
    documents = [{"id": name, "text": name, "events": []} for name in ("../up", "up", "UP", "")]
    assert write_annotations(documents, tmp_path / "out") == {"ids that are no file name (changed)": 4}
    assert sorted(document["text"] for document in load_annotations(tmp_path / "out")) == ["", "../up", "UP", "up"]


def region(key, label, start, end, text):
    return {"id": key, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": [label]}}


def test_a_label_studio_export(tmp_path):
    result = [
        region("t", "Attack", 4, 7, "hit"),
        region("a", "Person", 0, 3, "Tam"),
        region("b", "Victim", 8, 17, "Nia\\nQuill"),
        {"type": "relation", "from_id": "a", "to_id": "t", "direction": "left", "labels": ["Attacker"]},
        {"type": "relation", "from_id": "t", "to_id": "b", "direction": "right"},
        {"type": "choices", "value": {"choices": ["Good"]}},
    ]
    annotations = [{"result": result, "ground_truth": True}, {"result": []}, {"result": [], "was_cancelled": True}]
    tasks = [
        {"id": 7, "data": {"story": "Tam hit Nia\nQuill.", "year": 2020}, "annotations": annotations},
        {"id": 8, "data": {"text": "Not done."}, "annotations": [], "predictions": [{"result": []}]},
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks, indent=1))
    [document], _, losses = read_annotations(tmp_path / "export.json")
    assert summary(document) == [("Attack", "hit", [("Attacker", "Tam", None), ("Victim", "Nia\nQuill", None)])]
    assert document["id"] == "7" and sum(losses.values()) == 3


def test_a_doccano_export_counts_utf16_units_and_a_schema_names_the_events(tmp_path):
    spans = [("Person", 3, 6), ("Attack", 7, 10), ("Person", 11, 14), ("Rain", 18, 22)]
    entities = [{"id": n, "label": label, "start_offset": a, "end_offset": b} for n, (label, a, b) in enumerate(spans)]
    relations = [
        {"id": 1, "from_id": 1, "to_id": 0, "type": "Attacker"},
        {"id": 2, "from_id": 0, "to_id": 2, "type": "Kin"},
    ]
    path = write_jsonl(
        tmp_path / "all.jsonl",
        [{"id": 1, "text": "😀 Tam hit Nia in rain", "entities": entities, "relations": relations}],
    )
    [document], _, losses = read_annotations(path, {"Attack", "Rain"})
    assert summary(document) == [("Attack", "hit", [("Attacker", "Tam", None)]), ("Rain", "rain", [])]
    assert losses == {"relations between entities (left out)": 1}
    assert summary(load_annotations(path, {"Rain"})[0]) == summary(document)
    with pytest.raises(InputError, match="no relations"):
        load_annotations(write_jsonl(tmp_path / "spans.jsonl", [{"text": "Tam", "label": [[0, 3, "Person"]]}]))


def test_brat_files_with_upper_case_extensions_are_explained(tmp_path):
    (tmp_path / "A.TXT").write_text("Tam left.")
    (tmp_path / "A.ANN").write_text("T1\tPerson 0 3\tTam\n")
    with pytest.raises(InputError, match=r"A\.ANN holds brat annotations.*lower-case"):
        load_annotations(tmp_path)


def test_phee_rows(tmp_path):
    row = {
        "id": "p",
        "s_start": 0,
        "sentence": ["Rash", "after", "X", "5"],
        "event": [[[1, 1, "Harm"], [2, 3, "Drug"]]],
    }
    [document] = load_annotations(write_jsonl(tmp_path / "dev.json", [row]))
    assert summary(document) == [("Harm", "after", [("Drug", "X 5", None)])]


def test_geneva_rows(tmp_path):
    event = {"event_type": "Harm", "trigger": {"start": 1, "end": 2}, "arguments": [{"entity_id": "x", "role": "Drug"}]}
    row = {
        "wnd_id": "g",
        "tokens": ["Rash", "after", "X", "5"],
        "entity_mentions": [{"id": "x", "start": 2, "end": 4}],
        "event_mentions": [event],
    }
    [document] = load_annotations(write_jsonl(tmp_path / "val.json", [row]))
    assert summary(document) == [("Harm", "after", [("Drug", "X 5", None)])]
    assert "entities" not in document


def test_check_lists_every_error_and_the_rest_of_the_report(spare, encoder, tmp_path, capsys):
    good = [make_document(seed, 8) for seed in range(3)]
    good[0]["events"][0]["event_type"] = "Typo"
    train = write_jsonl(tmp_path / "t.jsonl", [*good, *({**d, "text": "x" + d["text"]} for d in good[:2])])
    printed = spare("check", train, "--dev", write_jsonl(tmp_path / "d.jsonl", good[2:]), "--model", encoder, status=1)
    wanted = [
        "line 4, document 'doc0'",
        "line 5",
        "also in the dev",
        "under 5 training examples",
        "Typo (1)",
        "training: 2",
    ]
    assert [part for part in wanted if part not in printed] == []


@pytest.mark.parametrize(("name", "events"), [("news", 23), ("genia2013", 3199)])
def test_real_brat_files_lose_no_supported_annotation(name, events, data, tmp_path):
    def annotations(folder):
        """Every span and event, from the files themselves, with ids replaced by what they stand for."""
        found = Counter()
        for text in folder.glob("*.txt"):
            files = [file for suffix in (".ann", ".a1", ".a2") if (file := text.with_suffix(suffix)).exists()]
            lines = [line.split("\t") for file in files for line in file.read_text().splitlines() if line[:1] in "TE"]
            table = {fields[0]: fields[1] for fields in lines if len(fields) > 1}

            def meaning(key, table=table):
                pairs = (pair.split(":") for pair in table[key].split())
                return (
                    table[key] if key[0] == "T" else str(sorted((r.rstrip("0123456789"), meaning(k)) for r, k in pairs))
                )

            found.update((text.stem, meaning(key)) for key in table)
        return found

    documents = load_annotations(data / "brat" / name)
    assert sum(len(document["events"]) for document in documents) == events
    write_annotations(documents, tmp_path / "ours.jsonl")
    write_annotations(load_annotations(tmp_path / "ours.jsonl"), tmp_path / "brat")
    assert annotations(tmp_path / "brat") == annotations(data / "brat" / name)
