"""Pushing and pulling with the real `huggingface_hub` client, against a server on loopback."""

import json
import runpy
import sys

import datasets
import pytest
from huggingface_hub import ModelCard, constants
from loopback_hub import TOKEN, LoopbackHub
from test_formats import RAMS_ROW
from tiny import ROOT, assert_same_events, make_document, run_python, write_jsonl
from transformers import AutoModel, pipeline

from datasets_scripts.rams import Rams
from modeling_spare import InputError
from modeling_spare.formats import read_documents
from modeling_spare.pipeline_spare import load_pipeline
from modeling_spare.publishing import GENERATED
from modeling_spare.training import SpareTrainer, SpareTrainingArguments

TEXT = make_document(1, 4)["text"]
TRAIN = [make_document(seed) for seed in range(6)]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = LoopbackHub()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(sys.modules["huggingface_hub.hf_api"].api, "endpoint", server.url)
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)
    yield server
    server.shutdown()
    server.server_close()


def script(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_module(name, run_name="__main__")


def test_train_push_pull_and_extract_with_and_without_the_package(hub, spare, encoder, tmp_path):
    files = write_jsonl(tmp_path / "t.jsonl", TRAIN), write_jsonl(tmp_path / "d.jsonl", [make_document(50, 2)])
    options = ["--model", encoder, "--epochs", 1, "--push-to-hub", "me/events", "--data-name", "Made-up news"]
    spare("train", files[0], "--dev", files[1], "-o", tmp_path / "model", *options)
    repository = hub.repositories["models/me/events"]
    assert repository.private and len(repository.commits) == 2
    assert {name.rpartition(".")[2] for name in repository.files()} == {"json", "md", "py", "safetensors"}
    for secret in (TOKEN, tmp_path, encoder, ROOT, TRAIN[0]["text"][:25]):
        assert [name for name, data in repository.files().items() if str(secret).encode() in data] == []
    card = ModelCard(repository.files()["README.md"].decode())
    assert {(r.dataset_name, r.dataset_split) for r in card.data.eval_results} == {("Made-up news", "dev")}
    assert "| Justice.Arrest | Detainee, Jailer |" in card.text and "lora_rank 16" in card.text

    request = json.dumps({"text": TEXT, "events": make_document(1, 4)["events"]})
    options = {"precision": "fp32", "argument_threshold": 0.001}
    expected = pipeline("event-extraction", model=str(tmp_path / "model"), **options)(json.loads(request))
    assert expected[0]["arguments"]
    program = """
import json, sys
{}
from transformers import AutoModel, pipeline
AutoModel.from_pretrained("me/events", **trust)
print(json.dumps(pipeline("event-extraction", model="me/events", **{}, **trust)(json.loads(sys.argv[1]))))
"""
    starts = [
        "import modeling_spare; trust = {}",
        "sys.modules['modeling_spare'] = None; trust = {'trust_remote_code': True}",
    ]
    for start, cache, offline in ((starts[0], "a", "0"), (starts[1], "b", "0"), (starts[1], "b", "1")):
        environment = {"HF_HOME": str(tmp_path / cache), "HF_HUB_OFFLINE": offline}
        printed = run_python("-c", program.format(start, options), request, cwd=tmp_path, **environment)
        assert_same_events(json.loads(printed), expected, threshold=0.001)


def test_pulling_by_revision_and_subfolder_and_from_the_cache(hub, extract, make_model):
    first = extract.push_to_hub("me/events", private=False).oid
    make_model(max_span_words=4).push_to_hub("me/events", revision="short")
    repository = hub.repositories["models/me/events"]
    assert not repository.private
    repository.commits["1" * 40] = {f"inner/{name}": data for name, data in repository.files("short").items()}
    places = {10: {"revision": first}, 4: {"revision": "1" * 40, "subfolder": "inner"}}
    for words, place in [*places.items(), (4, {"revision": "short"})]:
        model = AutoModel.from_pretrained("me/events", **place)
        assert model.config.max_span_words == words and model.tokenizer is not None
    assert pipeline("event-extraction", model="me/events", precision="fp32")(TEXT) == extract(TEXT)
    hub.repositories.clear()
    assert AutoModel.from_pretrained("me/events", local_files_only=True).tokenizer is not None


def test_a_second_push_replaces_old_weights_but_not_a_persons_card(hub, extract):
    extract.model.push_to_hub("me/events")
    repository = hub.repositories["models/me/events"]
    repository.files()["README.md"] = own = repository.files()["README.md"].replace(GENERATED.encode(), b"Mine.")
    extract.model.push_to_hub("me/events", max_shard_size="100KB")
    assert repository.files()["README.md"] == own
    assert "model.safetensors" not in repository.files()
    assert load_pipeline("me/events", precision="fp32")(TEXT) == extract(TEXT)


def test_the_trainer_and_save_pretrained_push_only_the_model(hub, make_model, tmp_path):
    settings = {
        "push_to_hub": True,
        "hub_model_id": "me/trained",
        "max_steps": 2,
        "save_steps": 1,
        "disable_tqdm": True,
    }
    trainer = SpareTrainer(make_model(), SpareTrainingArguments(str(tmp_path / "run"), **settings), TRAIN)
    trainer.train()
    assert not hub.repositories
    trainer.push_to_hub()
    trainer.model.save_pretrained(tmp_path / "saved", push_to_hub=True)
    trained, saved = hub.repositories["models/me/trained"], hub.repositories["models/me/saved"]
    assert trained.private and saved.private
    assert (
        set(trained.files()) == set(saved.files()) == {"README.md", *(f.name for f in (tmp_path / "saved").iterdir())}
    )


def test_failures_are_explained_and_publish_nothing(hub, extract, spare, encoder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"Cannot open the model me/none.*hf auth login"):
        load_pipeline("me/none")
    with pytest.raises(InputError, match="token is missing or was refused"):
        extract.push_to_hub("me/events", token="hf_wrong")
    hub.drops_commits = True
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(InputError, match="push again"):
        extract.push_to_hub("me/events")
    assert hub.repositories["models/me/events"].files() == {}
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    command = ["train", write_jsonl(tmp_path / "t.jsonl", TRAIN), "-o", tmp_path / "m", "--model", encoder]
    assert "refused" in spare(*command, "--push-to-hub", "me/events", status=1)
    assert not list(tmp_path.glob("m/**/checkpoint-*"))


def test_the_scripts_push_and_pull_and_the_handler_answers(hub, extract, checkpoint, tmp_path, monkeypatch):
    script(monkeypatch, "hub.push", checkpoint, "me/events", "--endpoint")
    script(monkeypatch, "hub.pull", "me/events", tmp_path / "pulled")
    names = {}
    exec(hub.repositories["models/me/events"].files()["handler.py"], names)
    answer = names["EndpointHandler"](str(tmp_path / "pulled"))({"inputs": [TEXT], "parameters": {"threshold": 0.1}})
    assert answer == pipeline("event-extraction", model=extract.model)([TEXT], threshold=0.1) != [[]]


def test_the_space_carries_the_package(hub, monkeypatch):
    script(monkeypatch, "hub.push_space", "me/demo")
    space = hub.repositories["spaces/me/demo"]
    wanted = {"app.py", "requirements.txt", "modeling_spare/display/viewer.js"}
    assert space.private and wanted <= set(space.files())
    assert ModelCard(space.files()["README.md"].decode()).data.to_dict()["sdk"] == "gradio"


def test_a_builder_pushes_parquet_that_streams_back(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_ENDPOINT", hub.url)
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)
    source = write_jsonl(tmp_path / "dev.jsonlines", [RAMS_ROW])
    Rams.push_to_hub(tmp_path, "me/rams")
    repository = hub.repositories["datasets/me/rams"]
    assert repository.private and b"Ebner et al." in repository.files()["README.md"]
    assert list(read_documents("hf://datasets/me/rams")) == list(read_documents(source))
