import json
import sys

import pytest
from tiny import SCHEMA, assert_same_events, make_document, write_jsonl
from transformers import AutoConfig

from modeling_spare import Schema
from modeling_spare.evaluation import score_predictions

DEV = [make_document(seed, 6) for seed in range(4)]


@pytest.fixture
def dev(tmp_path):
    return write_jsonl(tmp_path / "dev.jsonl", DEV)


def test_extract_writes_json_lines_into_a_pipe_or_a_file(spare, extract, tmp_path):
    (article := tmp_path / "a.txt").write_text(DEV[0]["text"])
    (empty := tmp_path / "b.txt").write_text("")
    printed = spare("extract", article, empty)
    first, second = map(json.loads, printed.splitlines())
    assert (first["id"], first["text"], second["events"]) == (str(article), DEV[0]["text"], [])
    assert_same_events(first["events"], extract(DEV[0]["text"]))
    assert spare("extract", article, empty, "-o", tmp_path / "out.jsonl") == ""
    assert (tmp_path / "out.jsonl").read_text() == printed


def test_extract_draws_a_table_on_a_terminal_and_keeps_text_as_text(spare, tmp_path, monkeypatch):
    event = {"event_type": "Weather.Rain", "trigger": {"start": 0, "end": 9}}
    path = write_jsonl(tmp_path / "a.jsonl", [{"id": "[red]x\x1b]0;y", "text": "[b]poured down", "events": [event]}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    printed = spare("extract", path)
    assert all(part in printed for part in ("[red]x", "Weather.Rain", "[b]poured", "Trigger"))
    assert "\x1b]" not in printed


def test_extract_overwrites_nothing(spare, dev):
    before = dev.read_bytes()
    assert "exists, and is not overwritten" in spare("extract", dev, "-o", dev, status=1)
    assert dev.read_bytes() == before


def test_missing_files_and_wrong_models_are_explained(spare, dev, encoder, tmp_path):
    assert "--device gpu cannot be used" in spare("extract", dev, "--device", "gpu", status=1)
    assert "nowhere.txt does not exist" in spare("extract", "nowhere.txt", status=1)
    assert "roberta model, not a SPARE one" in spare("extract", dev, "--model", encoder, status=1)
    assert "Cannot open the model" in spare("extract", dev, "--model", tmp_path / "nowhere", status=1)


def test_evaluate_the_pipeline_and_saved_predictions_agree(spare, extract, dev, tmp_path):
    scores = json.loads(spare("evaluate", dev, "--json"))
    predicted = [{**d, "events": events} for d, events in zip(DEV, extract([d["text"] for d in DEV]), strict=True)]
    assert scores["end_to_end"] == score_predictions(predicted, DEV)
    assert scores["triggers_given"]["arg_i"]["predicted"] > 0
    for protocol, flags in (("end_to_end", ["--detect"]), ("triggers_given", [])):
        spare("extract", dev, *flags, "-o", tmp_path / f"{protocol}.jsonl")
        saved = json.loads(spare("evaluate", dev, "--predictions", tmp_path / f"{protocol}.jsonl", "--json"))
        assert saved["predictions"]["arg_c"] == scores[protocol]["arg_c"]


def test_evaluate_prints_tables_and_draws_plots(spare, dev, tmp_path):
    printed = spare("evaluate", dev, "--details", "--plots", tmp_path / "plots")
    assert all(part in printed for part in ("Triggers given", "Trigger-C", "Arg-C by role", "Detainee", "Support"))
    assert sorted(file.name for file in (tmp_path / "plots").iterdir()) == ["end_to_end.png", "triggers_given.png"]


def test_schema_shows_what_a_model_finds(spare, tmp_path):
    assert "Jailer, Detainee" in spare("schema")
    spare("schema", "-o", tmp_path / "schema.json")
    assert Schema.load(tmp_path / "schema.json") == SCHEMA
    assert "not overwritten" in spare("schema", "-o", tmp_path / "schema.json", status=1)


def test_evaluate_lists_mistakes_in_context(spare, tmp_path):
    def document(*events):
        def span(at):
            return {"start": at, "end": at + 3}

        events = [
            {"event_type": "Hit", "trigger": span(t), "arguments": [{"role": "Who", **span(a)}]} for t, a in events
        ]
        return [{"id": "d", "text": "Tam hit Nia and ran.", "events": events}]

    gold, ours = write_jsonl(tmp_path / "g.jsonl", document((4, 0))), document((4, 8), (16, 0))
    printed = spare("evaluate", gold, "--predictions", write_jsonl(tmp_path / "p.jsonl", ours), "--errors")
    assert printed.splitlines()[1:7] == [
        "d: missed: Hit / Who",
        "    <<Tam>> [[hit]] Nia and ran.",
        "d: false alarm: Hit / Who",
        "    Tam [[hit]] <<Nia>> and ran.",
        "d: false alarm: Hit",
        "    Tam hit Nia and [[ran]].",
    ]


def test_train_takes_settings_and_ablations(spare, dev, encoder, tmp_path):
    options = ["--model", encoder, "--without", "prompts", "--set", "max_span_words=4", "--set", "max_steps=2"]
    spare("train", dev, "-o", tmp_path / "model", *options)
    config = AutoConfig.from_pretrained(tmp_path / "model")
    assert (config.use_prompts, config.max_span_words) == (False, 4)
    for name in ("batch_tokens", "max_span_words"):
        assert f"{name} must be" in spare("train", dev, "-o", tmp_path / "x", *options, "--set", f"{name}=0", status=1)
    assert "such as max_steps" in spare("train", dev, "-o", tmp_path / "x", "--set", "max_step=2", status=1)


def test_bad_offsets_stop_training_before_it_starts(spare, tmp_path):
    shifted = {**DEV[1], "text": "😀" + DEV[1]["text"]}
    path = write_jsonl(tmp_path / "train.jsonl", [DEV[0], shifted])
    message = spare("train", path, "-o", tmp_path / "model", status=1)
    assert "train.jsonl, line 2, document 'doc1', events[0].trigger: span" in message
    assert not (tmp_path / "model").exists()
