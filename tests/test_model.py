import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny import SCHEMA, assert_same_events, given, make_document, make_encoder, run_python
from transformers import AutoConfig, AutoModel, pipeline

from modeling_spare import EventExtractionPipeline, InputError, SpareConfig, SpareProcessor
from modeling_spare.configuration_spare import ABLATIONS
from modeling_spare.packing import pool
from modeling_spare.training import start_model
from modeling_spare.training.labels import Labeller
from modeling_spare.training.lora import save_adapter, trained_weights

DOCUMENT = make_document(1, 12)


def training_inputs(model):
    processor = SpareProcessor(model.config, model.tokenizer)
    sources = [processor.tokenize(make_document(seed, 12)) for seed in range(2)]
    passages = [passage for source in sources for passage in processor.split(source)]
    return Labeller(processor, sources)(passages, 0.5, np.random.default_rng(0))


@pytest.mark.parametrize("kind", ["roberta", "bert"])
def test_packed_layers_compute_what_the_encoder_does(kind, make_model, tmp_path):
    model = make_model(make_encoder(tmp_path, kind))
    text = SpareProcessor(model.config, model.tokenizer)([DOCUMENT["text"], "Tam left."])["text"]
    plain = AutoModel.from_pretrained(tmp_path)
    tokens = torch.cat(
        [plain(ids[None]).last_hidden_state[0] for ids in text.input_ids.split(text.window_tokens.tolist())]
    )
    expected = pool(tokens, text.token_word, len(text.word_token), "mean")
    torch.testing.assert_close(model._encode_text(text).states, expected, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(model._encode_text(text).states, expected, atol=1e-4, rtol=1e-4)
    assert model(**training_inputs(model)).loss.isfinite()


def test_other_encoders_are_refused(tmp_path):
    AutoConfig.for_model("gpt2").save_pretrained(tmp_path)
    with pytest.raises(InputError, match="RoBERTa or BERT model, got a 'gpt2'"):
        start_model(tmp_path, SCHEMA)


def test_the_default_split_is_the_papers():
    sizes = [{"model_type": "roberta", "num_hidden_layers": layers} for layers in (12, 24)]
    assert [SpareConfig(encoder_config=size).decoder_layers for size in sizes] == [3, 7]


def test_each_window_is_encoded_once_however_many_events_it_holds(make_model):
    model = make_model()
    inputs = SpareProcessor(model.config, model.tokenizer)(given(DOCUMENT))
    inputs["prompts"] = model.encode_prompts(inputs["prompts"])
    embedded = []
    model.encoder.embeddings.register_forward_hook(lambda module, args, output: embedded.append(output.shape[1]))
    assert len(model(**inputs).rows) == len(DOCUMENT["events"])
    assert embedded == [len(inputs["text"].input_ids)]


@pytest.mark.parametrize("without", [None, *ABLATIONS])
def test_every_parameter_gets_a_gradient(without, make_model):
    model = make_model(**{f"use_{without}": False} if without else {}).train()
    model(**training_inputs(model)).loss.backward()
    idle = [name for name, value in model.named_parameters() if value.grad is None or not value.grad.any()]
    # Softmax ignores a shift that all keys share, so a key bias may get exactly nothing.
    assert [name for name in idle if not name.endswith("key.bias")] == []


@pytest.mark.parametrize("without", ABLATIONS)
def test_each_ablation_changes_the_arguments(without, make_model):
    whole, ablated = make_model(), make_model(**{f"use_{without}": False})
    whole.role_attention.gate.data.fill_(0.1)
    ablated.load_state_dict(whole.state_dict(), strict=False)
    ours, theirs = (EventExtractionPipeline(model, precision="fp32")(given(DOCUMENT)) for model in (whole, ablated))
    assert ours != theirs
    assert (ablated.detector is None) == (without == "event_types")


def test_save_load_and_save_again_keeps_everything(extract, checkpoint, tmp_path):
    loaded = pipeline("event-extraction", model=str(checkpoint), precision="fp32")
    loaded.save_pretrained(tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {file.name for file in checkpoint.iterdir()}
    again = pipeline("event-extraction", model=AutoModel.from_pretrained(tmp_path), precision="fp32")
    assert again(DOCUMENT["text"]) == loaded(DOCUMENT["text"]) == extract(DOCUMENT["text"]) != []
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".py", ".safetensors"}


def test_a_checkpoint_opens_offline_without_the_package(extract, checkpoint, tmp_path):
    script = """
import json, sys
sys.modules["modeling_spare"] = None
from transformers import AutoModel, pipeline
AutoModel.from_pretrained(sys.argv[1], trust_remote_code=True).save_pretrained("again")
print(json.dumps(pipeline("event-extraction", model="again", trust_remote_code=True, precision="fp32")(sys.argv[2])))
"""
    environment = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    printed = run_python("-c", script, checkpoint, DOCUMENT["text"], cwd=tmp_path, **environment)
    assert_same_events(json.loads(printed), extract(DOCUMENT["text"]))


def test_an_adapter_loads_merged_and_saves_whole(make_model, encoder, tmp_path):
    model = make_model(lora_rank=2)
    for weights in trained_weights(model).values():
        weights.copy_((weights + 0.05 * torch.randn_like(weights)).half())
    save_adapter(model, tmp_path / "adapter", {"encoder": str(encoder), "revision": None})
    model.save_pretrained(tmp_path / "from_training")
    AutoModel.from_pretrained(tmp_path / "adapter").save_pretrained(tmp_path / "from_adapter")
    expected = EventExtractionPipeline(model, precision="fp32")(DOCUMENT["text"])
    for name in ("adapter", "from_training", "from_adapter"):
        loaded = pipeline("event-extraction", model=str(tmp_path / name), precision="fp32")
        assert_same_events(loaded(DOCUMENT["text"]), expected)
    assert json.loads((tmp_path / "from_adapter" / "config.json").read_text())["adapter"] is None


def test_an_adapter_refuses_a_changed_encoder(encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    model, base = start_model(copy, SCHEMA, 2)
    save_adapter(model, tmp_path / "adapter", base)
    AutoModel.from_pretrained(tmp_path / "adapter")
    weights = {name: value.clone() for name, value in load_file(copy / "model.safetensors").items()}
    weights["encoder.layer.1.output.dense.weight"][3, 3] += 1e-3
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match="not the one that this adapter was trained on"):
        AutoModel.from_pretrained(tmp_path / "adapter")


def test_broken_checkpoints_are_refused(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    weights = load_file(checkpoint / "model.safetensors")
    del weights["detector.trigger_tagger.crf.transitions"]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(InputError, match=r"1 weights are missing.*crf\.transitions"):
        AutoModel.from_pretrained(folder)
    (folder / "model.safetensors").write_bytes((checkpoint / "model.safetensors").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        AutoModel.from_pretrained(folder)
    config = folder / "config.json"
    config.write_text(json.dumps({**json.loads(config.read_text()), "format_version": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        AutoModel.from_pretrained(folder)
