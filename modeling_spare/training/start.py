"""The model that a run starts from: a plain encoder, or an earlier SPARE model under a new schema."""

import copy
from pathlib import Path
from typing import Any, NamedTuple

from safetensors.torch import load_file
from torch import Tensor
from transformers.utils import cached_file

from ..adapter import ADAPTER_FILE, load_encoder, plain_name
from ..configuration_spare import CALIBRATED_FIELDS, SpareConfig, read_config
from ..modeling_spare import SpareForEventArgumentExtraction
from ..schema import Schema
from .lora import add_lora

_BY_TYPE = ("detector.type_scorer.queries.", "detector.type_scorer.classes.", "detector.trigger_types.")
_FITTED = (*CALIBRATED_FIELDS, "adapter", "detects", "measured_scores")


class Start(NamedTuple):
    model: SpareForEventArgumentExtraction
    base: dict[str, Any] | None  # the encoder that the frozen weights are, if an adapter checkpoint can name one


def start_model(source: str | Path, schema: Schema, lora_rank: int = 0, **settings: Any) -> Start:
    """A model to train on `schema`. `settings` are fields of `SpareConfig`.

    From a SPARE checkpoint, every weight carries over, except the detector's for event types that the two schemas
    do not share. An adapter of rank `lora_rank` is trained further, so the result is again one small adapter.
    """
    source = str(source)
    earlier = read_config(source)
    if not isinstance(earlier, SpareConfig):
        encoder = copy.deepcopy(earlier)
        encoder.name_or_path = ""
        hub_id = None if Path(source).is_dir() else source
        config = SpareConfig(encoder_config=encoder, schema=schema.to_dict(), base_encoder=hub_id, **settings)
        revision = hub_id and Path(str(cached_file(source, "config.json"))).parent.name
        return _from_encoder(config, {"encoder": source, "revision": revision}, lora_rank)
    kept = {name: value for name, value in earlier.to_dict().items() if name not in (*_FITTED, "_name_or_path")}
    config = SpareConfig(**{**kept, "schema": schema.to_dict(), **settings})
    if earlier.adapter is not None:
        weights = load_file(str(cached_file(source, ADAPTER_FILE)))
        if next(len(value) for name, value in weights.items() if ".lora_A." in name) == lora_rank:
            start = _from_encoder(config, earlier.adapter, lora_rank)
            _carry_over(start.model, weights, Schema.from_dict(earlier.schema))
            return start
    parent = SpareForEventArgumentExtraction.from_pretrained(source)
    model = SpareForEventArgumentExtraction(config)
    model.tokenizer = parent.tokenizer
    _carry_over(model, parent.state_dict(), parent.schema)
    return Start(model, None)


def _from_encoder(config: SpareConfig, base: dict[str, Any], lora_rank: int) -> Start:
    model = SpareForEventArgumentExtraction(config)
    weights, model.tokenizer, base = load_encoder(config, base)
    model.load_state_dict(weights, strict=False)
    if lora_rank:
        add_lora(model, lora_rank)
    return Start(model, base if lora_rank else None)


def _carry_over(model: SpareForEventArgumentExtraction, weights: dict[str, Tensor], schema: Schema) -> None:
    shared = [name for name in model.schema.type_ids if name in schema.type_ids]
    new, old = [model.schema.type_ids[name] for name in shared], [schema.type_ids[name] for name in shared]
    for key, target in model.state_dict().items():
        value = weights.get(plain_name(key))
        if value is not None and value.shape[1:] == target.shape[1:] and key.startswith(_BY_TYPE):
            target[new] = value[old].to(target)
        elif value is not None and value.shape == target.shape:
            target.copy_(value)
