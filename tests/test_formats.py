import json

import datasets
import pytest
from tiny import make_document, write_jsonl

from datasets_scripts.geneva import Geneva
from datasets_scripts.phee import Phee
from datasets_scripts.rams import Rams
from datasets_scripts.ud_clauses import read_conllu
from datasets_scripts.wikievents import WikiEvents
from modeling_spare import InputError
from modeling_spare.formats import read_documents
from modeling_spare.formats.jsonl import to_line

WIKIEVENTS_ROW = {
    "doc_id": "w1",
    "text": "Dark dayOren’s son died.",
    "tokens": ["Dark", "day", "Oren", "’", "s", "son", "died", "."],
    "sentences": [[[None] * 2, ""], [[None] * 6, ""]],
    "entity_mentions": [{"id": "e", "start": 2, "end": 6}],
    "event_mentions": [
        {"event_type": "Die", "trigger": {"start": 6, "end": 7}, "arguments": [{"entity_id": "e", "role": "Victim"}]}
    ],
}
RAMS_ROW = {
    "doc_key": "r1",
    "sentences": [["Nia", "Quill", "fell", "."], ["She", "died", "."]],
    "evt_triggers": [[5, 5, [["life.die.n/a", 1.0]]]],
    "gold_evt_links": [[[5, 5], [0, 1], "evt089arg01victim"]],
}


def test_wikievents_rows(tmp_path):
    rows = [WIKIEVENTS_ROW, {**WIKIEVENTS_ROW, "entities_source": "arguments_only"}]
    complete, partial = read_documents(write_jsonl(tmp_path / "dev.jsonl", rows))
    assert complete["text"] == "Dark day\nOren’s son died."
    assert complete["events"][0]["arguments"] == [{"role": "Victim", "word": "Oren’s son", "start": 9, "end": 19}]
    assert len(complete["entities"]) == 1 and "entities" not in partial


def test_rams_rows(tmp_path):
    [document] = read_documents(write_jsonl(tmp_path / "dev.jsonlines", [RAMS_ROW]))
    assert document["events"][0]["trigger"]["word"] == "died"
    assert document["events"][0]["arguments"] == [{"role": "victim", "word": "Nia Quill", "start": 0, "end": 9}]
    assert document["events_complete"] is False


def test_trees_become_clauses_with_lists_and_whole_names(tmp_path):
    rows = [
        "1 Nia _ PROPN _ _ 3 nsubj 3:nsubj _",
        "2 Quill _ PROPN _ _ 1 flat 1:flat _",
        "3 met _ VERB _ _ 0 root 0:root _",
        "4 us _ PRON _ _ 3 obj 3:obj _",
        "5 and _ CCONJ _ _ 6 cc 6:cc _",
        "6 Tam _ PROPN _ _ 4 conj 3:obj|4:conj:and _",
    ]
    (tmp_path / "a.conllu").write_text("# comment\n" + "\n".join(rows).replace(" ", "\t") + "\n\n")
    [document] = read_conllu(tmp_path / "a.conllu")
    found = [(argument["role"], argument["word"]) for argument in document["events"][0]["arguments"]]
    assert found == [("Agent", "Nia Quill"), ("Patient", "us"), ("Patient", "Tam")]
    assert [span["label"] for span in document["syntax"]] == ["subject", "predicate", "object"]


def test_documents_round_trip(tmp_path):
    documents = [make_document(0), {"id": "007", "text": "a\u2028b\x85 \ud83d 東"}]
    (tmp_path / "a.jsonl").write_bytes(b"".join(map(to_line, documents)))
    assert list(read_documents(tmp_path / "a.jsonl")) == documents
    assert len((tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()) == 2


def test_files_as_windows_saves_them(tmp_path):
    (tmp_path / "a.JSONL").write_bytes(b'\xef\xbb\xbf{"text": "One"}\r\n\r\n{"text": "Two"}')
    assert [(d["id"][-9:], d["text"]) for d in read_documents(tmp_path / "a.JSONL")] == [
        ("a.JSONL:1", "One"),
        ("a.JSONL:3", "Two"),
    ]
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfOne\r\nTwo")
    assert next(read_documents(tmp_path / "a.txt"))["text"] == "One\r\nTwo"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "café".encode("cp1252"), "byte 3 is not UTF-8"),
        ("a.txt", "cafe".encode("utf-16-le"), "UTF-16"),
        ("a.jsonl", b'{"text": "a"}\n{"text"', "line 2: this is not valid JSON"),
        ("a.jsonl", b'{"a":' * 100_000, "line 1: this is not valid JSON"),
        ("a.jsonl", json.dumps({**RAMS_ROW, "sentences": [["a"]]}).encode(), "line 1: .*RAMS row: token span 5:6"),
        ("a.parquet", b"nothing", "not a readable Parquet"),
        ("a.docx", b"", r"cannot read \.docx"),
    ],
)
def test_bad_files_are_explained(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_documents(tmp_path / name))


def test_a_builder_notices_an_edited_file(tmp_path):
    for name in ("r1", "r2"):
        write_jsonl(tmp_path / "train.jsonlines", [{**RAMS_ROW, "doc_key": name}])
        assert Rams.load(tmp_path, str(tmp_path / "cache"))["train"]["id"] == [name]


def test_parquet_opens_with_load_dataset_and_reads_back_the_same(tmp_path):
    rows = [
        WIKIEVENTS_ROW,
        {**WIKIEVENTS_ROW, "entities_source": "arguments_only"},
        {**WIKIEVENTS_ROW, "event_mentions": []},
    ]
    for split in ("train", "dev"):
        write_jsonl(tmp_path / f"{split}.jsonl", rows)
    WikiEvents.write_parquet(tmp_path, tmp_path / "out")
    loaded = datasets.load_dataset(str(tmp_path / "out"), cache_dir=str(tmp_path / "cache"))
    assert {split: len(rows) for split, rows in loaded.items()} == {"train": 2, "validation": 3}
    assert list(read_documents(tmp_path / "out" / "dev.parquet")) == list(read_documents(tmp_path / "dev.jsonl"))


@pytest.mark.parametrize(
    ("builder", "folder", "expected"),
    [
        (WikiEvents, "wikievents", {"train": (3241, 4542), "dev": (345, 428), "test": (365, 566)}),
        (Rams, "rams", {"train": (4877, 11358), "dev": (924, 2188), "test": (871, 2023)}),
        (Geneva, "geneva", {"train": (4057, 6600), "dev": (1442, 2383), "test": (1893, 3109)}),
        (Phee, "phee", {"train": (3006, 15320), "dev": (1003, 5220), "test": (1010, 5220)}),
    ],
)
def test_the_corpora_have_their_known_counts(builder, folder, expected, data, tmp_path):
    for split, rows in builder.load(data / folder, str(tmp_path)).items():
        events = [event for document in rows["events"] for event in document]
        assert (len(events), sum(len(event["arguments"]) for event in events)) == expected[split]
