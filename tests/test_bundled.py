"""What needs understanding, on the bundled model. Its encoder downloads on first use."""

import shutil
import textwrap
from pathlib import Path

import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.torch import load_file
from transformers import AutoModel, pipeline

import modeling_spare
from modeling_spare.adapter import ADAPTER_FILE
from modeling_spare.bundled import locate_model
from modeling_spare.evaluation import evaluate_model
from modeling_spare.formats import read_documents
from modeling_spare.pipeline_spare import load_config
from modeling_spare.training.lora import add_lora, trained_weights

CALM = "The garden behind the library has three benches and a small pond. "
KILLING = "Gunmen killed two guards."


def roles(event):
    return [(argument["role"], argument["word"]) for argument in event["arguments"]]


def summary(events):
    return [(event["event_type"], event["trigger"]["word"], roles(event)) for event in events]


def test_the_first_example(bundled):
    [event] = bundled("A man killed two people.")
    assert (event["event_type"], event["trigger"]) == (
        "Life.Die.Unspecified",
        {"word": "killed", "start": 6, "end": 12},
    )
    assert roles(event) == [("Killer", "man"), ("Victim", "people")]
    assert bundled(CALM) == []


def test_an_event_at_the_end_of_a_long_text_is_found(bundled):
    text = CALM * 250 + KILLING
    [event] = bundled(text)
    assert event["trigger"]["start"] == text.index("killed")
    assert roles(event) == [("Killer", "Gunmen"), ("Victim", "guards")]


def test_an_event_is_found_once_wherever_the_window_ends(bundled):
    texts = [CALM * 14 + "It was mild. " * more + KILLING + " " + CALM * 3 for more in range(4)]
    processor = bundled.spare_processor
    edges = set()
    for text in texts:
        source = processor.tokenize({"id": "", "text": text})
        first, last = source.words.covering(text.index(KILLING), text.index(KILLING) + len(KILLING))
        for window in processor.split(source)[0].windows:
            edges |= {"starts"} if window.core_start == first else {"ends"} if window.core_end == last else set()
    assert edges == {"starts", "ends"}
    assert all(summary(events) == summary(bundled(KILLING)) != [] for events in bundled(texts))


def test_offsets_point_at_the_mention_meant(bundled):
    text = "Officers detained Mara. Later Mara stabbed Mara Quill."
    arrest, attack = bundled(text)
    assert [(a["role"], a["start"], a["end"]) for a in arrest["arguments"]] == [("Jailer", 0, 8), ("Detainee", 18, 22)]
    assert [(a["start"], a["end"]) for a in attack["arguments"]] == [(30, 34), (43, 53)]


def test_a_role_takes_every_filler_of_a_list(bundled):
    names = ["Mara Quill", "Oren Dahl", "Ilse Brandt", "Tam Okoro", "Nia Reyes"]
    [event] = bundled(f"The gunman killed {', '.join(names[:-1])} and {names[-1]}.")
    assert [word for role, word in roles(event) if role == "Victim"] == names


def test_spacing_and_other_scripts_leave_the_events_alone(bundled):
    text = "Police in Leeds arrested the mayor’s driver on Monday, officials said."
    expected = summary(bundled(text))
    assert expected
    for variant in (textwrap.fill(text, 20).replace("\n", "\r\n"), text.replace("’", " ’ ").replace(",", "\t,")):
        assert summary(bundled(variant)) == expected
    decorated = "😀 東京 cafe\u0301.\r\n\r\n" + text
    assert bundled(decorated)[0]["trigger"]["start"] == decorated.index("arrested")


def test_every_precision_and_a_saved_copy_agree(bundled, tmp_path):
    text = "A bomb killed two guards in Kabul. Police arrested the driver."
    bundled.save_pretrained(tmp_path)
    others = [
        pipeline("event-extraction", model=str(tmp_path), precision="fp32"),
        pipeline(
            "event-extraction", model=AutoModel.from_pretrained(modeling_spare.DEFAULT_MODEL, dtype=torch.bfloat16)
        ),
    ]
    assert all(summary(other(text)) == summary(bundled(text)) != [] for other in others)


def test_the_documented_dev_scores_hold(bundled, data):
    scores = evaluate_model(bundled, list(read_documents(data / "wikievents" / "dev.jsonl")))
    assert scores["triggers_given"]["arg_c"]["f1"] == pytest.approx(0.642, abs=0.015)
    assert scores["end_to_end"]["trigger_c"]["f1"] == pytest.approx(0.541, abs=0.015)


def test_a_bundled_model_is_chosen_by_name_unless_the_user_has_one_so_named(spare, checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert locate_model("wikievents-large") == modeling_spare.LARGE_MODEL
    assert locate_model("wikievents-base") == modeling_spare.DEFAULT_MODEL
    assert "Life.Die" in spare("schema", "--model", "wikievents-large")
    shutil.copytree(checkpoint, "wikievents-large")
    assert spare("schema", "--model", "wikievents-large") == spare("schema")


def test_the_large_adapter_fits_its_architecture():
    with torch.device("meta"):
        model = AutoModel.from_config(load_config(modeling_spare.LARGE_MODEL))
        add_lora(model, 16)
    saved = load_file(Path(modeling_spare.LARGE_MODEL, ADAPTER_FILE))
    assert {n: value.shape for n, value in saved.items()} == {n: v.shape for n, v in trained_weights(model).items()}


def test_the_large_model(spare, tmp_path):
    encoder = load_config(modeling_spare.LARGE_MODEL).adapter
    if not try_to_load_from_cache(encoder["encoder"], "model.safetensors", revision=encoder["revision"]):
        pytest.skip("its encoder is 1.4 GB, and is not downloaded for a test")
    (tmp_path / "text.txt").write_text(KILLING)
    spare("extract", tmp_path / "text.txt", "--model", "wikievents-large", "-o", tmp_path / "events.jsonl")
    [document] = read_documents(tmp_path / "events.jsonl")
    assert summary(document["events"]) == [
        ("Life.Die.Unspecified", "killed", [("Killer", "Gunmen"), ("Victim", "guards")])
    ]
