"""Adapter checkpoints: LoRA matrices and the new heads, over an encoder that downloads by name."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModel
from transformers.utils import logging

from .configuration_spare import SpareConfig

# PEFT's own file names would make `AutoModel` load the plain encoder in place of this model.
ADAPTER_FILE = "spare_adapter.safetensors"
LORA_SCALE = 2.0


def encoder_weights(config: SpareConfig, name: str, **hub_options: Any) -> dict[str, Tensor]:
    """A pretrained encoder's weights under this model's names. Cross-attention starts as self-attention."""
    with quiet_loading():
        encoder = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32, **hub_options)
    weights = encoder.state_dict(prefix="encoder.")
    for index, layer in enumerate(encoder.encoder.layer[-config.decoder_layers :]):
        copied = layer.attention.state_dict(prefix=f"decoder.cross_attention.{index}.")
        weights.update({key: value.clone() for key, value in copied.items()})
    return weights


def plain_name(name: str) -> str:
    """A parameter's name without the wrappers that PEFT adds."""
    return name.replace(".base_layer.", ".").replace(".default.", ".")


def merge_lora(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights of a plain model that computes the same as these, which may hold LoRA matrices."""
    merged = {name: value for name, value in weights.items() if ".lora_" not in name}
    for name, down in weights.items():
        if name.endswith(".lora_A.weight"):
            layer = name.removesuffix(".lora_A.weight")
            base, up = merged[f"{layer}.weight"], weights[f"{layer}.lora_B.weight"]
            merged[f"{layer}.weight"] = torch.addmm(base, up.to(base), down.to(base), alpha=LORA_SCALE)
    return merged


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hide transformers' report that an encoder's language-model head goes unused."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
