"""A tiny encoder, a small schema, and made-up documents."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModel, BertTokenizer, RobertaTokenizer

from modeling_spare import EventType, Schema

ROOT = Path(__file__).parents[1]
SCHEMA = Schema(
    (
        EventType(
            "Conflict.Attack", ("Attacker", "Target", "Place"), "{Attacker} hit {Target} and {Target} in {Place}"
        ),
        EventType("Justice.Arrest", ("Jailer", "Detainee")),
        EventType("Weather.Rain", ()),
    )
)
PEOPLE = ["Mara", "Oren", "Ilse", "Tam", "rebels", "police", "guards", "Nia Quill"]
FILLERS = ["The day was calm.", "Nobody spoke about it.", "Prices rose again this week."]


def make_document(seed, sentences=3):
    rng = random.Random(seed)
    text, events, entities, syntax = "", [], [], []

    def add(word, label=None):
        nonlocal text
        span = {"word": word, "start": len(text), "end": len(text) + len(word)}
        text += word + " "
        if label:
            syntax.append({"label": label, **span})
        if word in PEOPLE:
            entities.append(span)
        return span

    for index in range(sentences):
        if index and rng.random() < 0.3:
            add(rng.choice(FILLERS))
            continue
        verb, name, doer, patient = rng.choice(
            [
                ("attacked", "Conflict.Attack", "Attacker", "Target"),
                ("arrested", "Justice.Arrest", "Jailer", "Detainee"),
            ]
        )
        first, *others = rng.sample(PEOPLE, rng.choice([2, 2, 3, 4]))
        add("Then")
        arguments = [{"role": doer, **add(first, "subject")}]
        trigger = add(verb, "predicate")
        for position, other in enumerate(others):
            if position:
                add("and")
            arguments.append({"role": patient, **add(other, "object")})
        add(".")
        events.append({"event_type": name, "trigger": trigger, "arguments": arguments})
    return {"id": f"doc{seed}", "text": text, "events": events, "entities": entities, "syntax": syntax}


def make_encoder(folder, kind):
    texts = [make_document(seed, 8)["text"] for seed in range(20)]
    if kind == "roberta":
        bpe = ByteLevelBPETokenizer(add_prefix_space=True)
        bpe.train_from_iterator(
            texts, 420, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        )
        model = json.loads(bpe.to_str())["model"]
        tokenizer = RobertaTokenizer(vocab=model["vocab"], merges=[tuple(pair) for pair in model["merges"]])
    else:
        words = sorted({word for text in texts for word in text.lower().replace(".", " . ").split()})
        tokenizer = BertTokenizer(
            vocab={w: i for i, w in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
        )
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 48}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.1, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_jsonl(path, documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


def given(document):
    return {"text": document["text"], "events": document["events"]}


def assert_same_events(ours, theirs, tolerance=1e-3, threshold=0.35):
    """The same events and arguments, but for the rounding of scores, which can take one across the threshold."""
    assert [(e["event_type"], e["trigger"]) for e in ours] == [(e["event_type"], e["trigger"]) for e in theirs]
    for pair in zip(ours, theirs, strict=True):
        assert pair[0]["score"] == pytest.approx(pair[1]["score"], abs=tolerance)
        one, other = ({(a["role"], a["start"], a["end"]): a["score"] for a in event["arguments"]} for event in pair)
        for key in one.keys() | other.keys():
            assert one.get(key, threshold) == pytest.approx(other.get(key, threshold), abs=tolerance)


TWO_PROCESSES = ["-m", "accelerate.commands.launch", "--config_file", str(ROOT / "examples/accelerate/cpu.yaml")]
ON_CPU = {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}


def run_python(*arguments, cwd=ROOT, **environment):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout
