import json
import logging

import datasets
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny import ON_CPU, ROOT, SCHEMA, TWO_PROCESSES, make_document, run_python, write_jsonl
from transformers import AutoModel, pipeline

from modeling_spare import EventType, InputError, Schema, SpareProcessor
from modeling_spare.batches import UNKNOWN
from modeling_spare.evaluation import evaluate_model
from modeling_spare.training import SpareTrainer, SpareTrainingArguments, start_model, train
from modeling_spare.training.audit import audit
from modeling_spare.training.labels import Labeller
from modeling_spare.training.overlap import without_shared_text
from modeling_spare.training.preparation import prepare

TRAIN = [make_document(seed) for seed in range(12)]
DEV = [make_document(seed) for seed in range(1000, 1006)]
SMALL = {"graph_size": 16, "selector_size": 16, "max_span_words": 3}


@pytest.fixture
def run(encoder, tmp_path):
    def run(name="model", documents=TRAIN, dev=DEV, **options):
        quick = {"num_train_epochs": 2, "batch_tokens": 90, "lora_rank": 2, "bf16": False, "disable_tqdm": True}
        train(
            documents, tmp_path / name, dev, **{"model": encoder, "schema": SCHEMA, "config": SMALL, **quick, **options}
        )
        return tmp_path / name

    return run


@pytest.fixture
def any_dev_chooses(monkeypatch):
    monkeypatch.setattr("modeling_spare.training.schedule.FEWEST_TO_CHOOSE", 0)


def same_weights(one, other):
    ours, theirs = (load_file(folder / "model.safetensors") for folder in (one, other))
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


def labels_of(extract, document):
    source = extract.spare_processor.tokenize(document)
    inputs = Labeller(extract.spare_processor, [source])(
        extract.spare_processor.split(source), 0, np.random.default_rng(0)
    )
    return inputs["labels"]


def test_a_tiny_model_learns_events_with_more_fillers_than_slots(run):
    documents = [make_document(seed) for seed in range(150)]
    rates = {"learning_rate": 4e-3, "head_learning_rate": 8e-3, "word_dropout": 0}
    folder = run(documents=documents, lora_rank=0, num_train_epochs=7, batch_tokens=110, **rates)
    held_out = [make_document(seed) for seed in range(2000, 2020)]
    scores = evaluate_model(pipeline("event-extraction", model=str(folder)), held_out)["end_to_end"]
    assert scores["trigger_c"]["f1"] > 0.95
    assert scores["arg_c"]["f1"] > 0.85
    assert scores["arg_c"]["by_role"]["Detainee"]["recall"] > 0.8


def test_one_seed_gives_one_model(run):
    first = run("first")
    assert same_weights(first, run("second"))
    assert not same_weights(first, run("third", seed=1))
    assert {file.suffix for file in first.iterdir()} == {".json", ".py", ".safetensors"}


@pytest.mark.parametrize(
    ("lora_rank", "dev", "moment"),
    [
        (0, (), "_save_rng_state"),
        (2, DEV[:2], "_save_rng_state"),
        (2, (), "training_step"),
        (2, DEV[:2], "_load_best_model"),
    ],
)
@pytest.mark.usefixtures("any_dev_chooses")
def test_an_interrupted_run_resumes_to_the_same_model(run, lora_rank, dev, moment, monkeypatch, caplog):
    options = {"lora_rank": lora_rank, "num_train_epochs": 4, "dev": dev}
    whole, real = run("whole", **options), getattr(SpareTrainer, moment)

    def die_late(self, *args):
        if self.state.epoch > 2.5:
            raise KeyboardInterrupt
        return real(self, *args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SpareTrainer, moment, die_late)
        run("broken", **options)
    with pytest.raises(InputError, match="unfinished run with other data or settings"):
        run("broken", **options, seed=1)
    with caplog.at_level(logging.INFO, "modeling_spare"):
        assert same_weights(whole, run("broken", **options))
    assert "Resuming from" in caplog.text


@pytest.mark.parametrize(("dev_size", "kept"), [(60, 1), (6, 2)])
def test_the_best_checkpoint_is_kept_if_dev_is_large_enough_to_tell(run, monkeypatch, dev_size, kept):
    scores, seen, real = iter([0.1, 0.9, 0.2]), [], SpareTrainer.evaluate

    def evaluate(self, *args, **kwargs):
        seen.append(self.model.span_selector.slot.weight.detach().clone())
        return {**real(self), "eval_score": next(scores)}

    monkeypatch.setattr(SpareTrainer, "evaluate", evaluate)
    dev = [make_document(1000 + seed) for seed in range(dev_size)]
    saved = AutoModel.from_pretrained(run(num_train_epochs=3, dev=dev)).span_selector.slot.weight
    assert [index for index, weights in enumerate(seen) if torch.equal(saved, weights)] == [kept]


def test_a_folder_with_anything_in_it_is_not_overwritten(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        run(".")
    with pytest.raises(InputError, match="already holds a model"):
        run(run(max_steps=1, dev=()).name)


def test_bf16_training_saves_exact_frozen_weights(make_model, tmp_path):
    model = make_model()
    before = model.encoder.encoder.layer[0].output.dense.weight.detach().clone()
    args = SpareTrainingArguments(str(tmp_path), bf16=True, max_steps=1, learning_rate=1e-12, disable_tqdm=True)
    trainer = SpareTrainer(model, args, TRAIN)
    assert np.isfinite(trainer.train().training_loss)
    trainer.save_pretrained(str(tmp_path / "model"))
    after = AutoModel.from_pretrained(tmp_path / "model").encoder.encoder.layer[0].output.dense.weight
    torch.testing.assert_close(after, before, atol=1e-7, rtol=0)


def test_sparse_annotations_all_train_and_are_counted(run, caplog):
    first, second, third = TRAIN[:3]
    documents = [
        {**first, "events": []},
        {**second, "events": [{**event, "arguments": []} for event in second["events"]]},
        {**third, "entities": None},
        {"text": " ", "events": [], "syntax": []},
    ]
    with caplog.at_level(logging.INFO, "modeling_spare"):
        model = AutoModel.from_pretrained(run(documents=documents, dev=(), batch_tokens=1))
    events, arguments = len(second["events"] + third["events"]), sum(len(e["arguments"]) for e in third["events"])
    assert f"Training on 4 documents, {events} events, {arguments} arguments." in caplog.text
    assert "1 documents have no words" in caplog.text
    assert all(parameter.isfinite().all() for parameter in model.parameters())


def test_data_without_triggers_gives_a_type_detector(run):
    documents = [{**d, "events": [{**event, "trigger": None} for event in d["events"]]} for d in TRAIN]
    extract = pipeline("event-extraction", model=str(run(documents=documents)))
    events = extract(TRAIN[0]["text"], threshold=0)
    assert sorted((event["event_type"], event["trigger"]) for event in events) == [
        (name, None) for name in SCHEMA.type_ids
    ]


def test_unknown_labels_teach_no_negatives(extract):
    document = {"id": "", "text": TRAIN[0]["text"], "events": TRAIN[0]["events"][:1], "events_complete": False}
    labels = labels_of(extract, document)
    for tags in (labels.entity_tags, labels.trigger_tags, labels.syntax_tags):
        assert (tags == UNKNOWN).all()
    assert sorted(labels.passage_types[0].tolist()) == [UNKNOWN, UNKNOWN, 1]
    assert (labels_of(extract, {**document, "entities": []}).entity_tags == 0).all()


def test_awkward_gold_is_learnt_or_counted_by_cause(extract):
    text = "Nia Quill attacked the big old red town hall on the far side of it all."

    def at(word):
        return {"word": word, "start": text.index(word), "end": text.index(word) + len(word)}

    fillers = [
        ("Attacker", "Nia Quill"),
        ("Target", "Nia Quill"),
        ("Target", "Quill"),
        ("Weapon", "it"),
        ("Attacker", "tow"),
    ]
    arguments = [{"role": role, **at(word)} for role, word in [*fillers, ("Place", text[19:-1])]]
    events = [
        {"event_type": "Conflict.Attack", "trigger": at("attacked"), "arguments": arguments},
        {"event_type": "Justice.Arrest", "trigger": at("attacked"), "arguments": [{"role": "Jailer", **at("Nia")}]},
    ]
    document = {"id": "", "text": text, "events": events, "entities": [at("Nia Quill"), at("Quill")]}
    processor = SpareProcessor(type(extract.model.config)(schema=SCHEMA.to_dict()), extract.tokenizer)
    source = processor.tokenize(document)
    assert {cause.split(" (")[0]: count for cause, count in audit([source], processor).faults.items()} == {
        "events share a trigger": 1,
        "entities overlap a shorter one": 1,
        "arguments overlap another in the same role": 1,
        "arguments have a role that the schema lacks": 1,
        "arguments begin or end inside a word": 1,
        "arguments are longer than max_span_words, 10": 1,
    }
    labels = Labeller(processor, [source])(processor.split(source), 0, np.random.default_rng(0))["labels"]
    assert labels.arguments.tolist() == [[0, 0, 1, 2], [0, 0, 8, 1], [0, 1, 1, 2], [0, 1, 2, 1], [1, 3, 1, 1]]


def test_held_out_text_is_blanked_from_training():
    own, copied = make_document(1, 6), make_document(2, 6)
    mixed = {**own, "text": own["text"] + copied["text"].replace(" .", ".")}
    mixed["events"] = own["events"] + [
        {"event_type": "X", "trigger": {"word": "Then", "start": len(own["text"]), "end": len(own["text"]) + 4}}
    ]
    [cleaned], words = without_shared_text([mixed, copied], [copied])
    assert (cleaned["text"].rstrip(), cleaned["events"]) == (own["text"].rstrip(), own["events"])
    assert words > 40


def test_a_warm_start_keeps_the_weights_of_shared_types(run):
    folder = run(as_adapter=True, dev=())
    earlier = AutoModel.from_pretrained(folder)
    schema = Schema((EventType("New", ("Role",)), SCHEMA.event_types[0]))
    for rank, stays_small in ((2, True), (4, False)):
        model, base = start_model(folder, schema, rank)
        assert (base is not None) == stays_small
        assert torch.equal(model.detector.trigger_types.weight[1], earlier.detector.trigger_types.weight[0])
        name = "encoder.encoder.layer.1.output.dense.weight"
        torch.testing.assert_close(model.plain_weights()[name], earlier.state_dict()[name])


def test_training_runs_on_two_processes(encoder, tmp_path):
    files = [write_jsonl(tmp_path / name, rows) for name, rows in (("t.jsonl", TRAIN), ("d.jsonl", DEV))]
    command = ["train", files[0], "--dev", files[1], "-o", tmp_path / "model", "--model", encoder, "--epochs", 2]
    run_python(*TWO_PROCESSES, "-m", "modeling_spare", *command, "--batch-tokens", 90, **ON_CPU)
    assert json.loads((tmp_path / "model" / "config.json").read_text())["detects"] == "triggers"
    assert len(AutoModel.from_pretrained(tmp_path / "model").schema.event_types) == 2


def test_two_processes_agree_when_one_has_no_events_and_score_dev_once(encoder, tmp_path):
    run_python(*TWO_PROCESSES, ROOT / "tests" / "distributed_worker.py", encoder, tmp_path, **ON_CPU)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert first["before"] != second["before"] != first["after"] == second["after"] != first["before"]
    assert first["scored"] == second["scored"] == [f"doc{seed}" for seed in range(5)]


def test_small_data_gets_a_dev_split_a_span_limit_and_no_leaky_entities():
    documents = [make_document(seed, 1) for seed in range(40)]
    long = {"role": "Target", "start": 0, "end": 49}
    documents += [{"text": "a " * 25, "events": [{"event_type": "Conflict.Attack", "arguments": [long]}]}] * 4
    data = prepare(documents, None, [], None, seed=0)
    assert len(data.dev) >= 6 and len(data.documents) + len(data.dev) == 44
    assert not {d["text"] for d in data.dev} & {d["text"] for d in data.documents}
    assert not any("entities" in document for document in data.documents)
    whole = prepare(documents, [], [], None, seed=0)
    assert (whole.dev, whole.max_span_words) == ([], 25)


@pytest.mark.usefixtures("any_dev_chooses")
def test_training_stops_early_and_says_how_long_it_will_take(run, monkeypatch, caplog):
    steps, real = [], SpareTrainer.evaluate

    def evaluate(self, *args, **kwargs):
        steps.append(self.state.global_step)
        return {**real(self), "eval_score": 1 / len(steps)}

    monkeypatch.setattr(SpareTrainer, "evaluate", evaluate)
    with caplog.at_level(logging.INFO, "modeling_spare"):
        run(num_train_epochs=10, dev=DEV[:1])
    assert steps[-1] <= 5 * steps[0] + 1
    assert "Stopping early" in caplog.text and "steps to go: about 1 min" in caplog.text


def test_the_trainer_alone_takes_a_dataset_and_scores_each_epoch(make_model, tmp_path):
    args = SpareTrainingArguments(str(tmp_path), eval_strategy="epoch", num_train_epochs=2, disable_tqdm=True)
    trainer = SpareTrainer(make_model(), args, datasets.Dataset.from_list(TRAIN), DEV[:1])
    trainer.train()
    assert [entry["epoch"] for entry in trainer.state.log_history if "eval_score" in entry] == [1, 2]
