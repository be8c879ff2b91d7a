"""Adapter checkpoints: LoRA matrices and the new heads, over an encoder that downloads by name."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from .configuration_spare import SpareConfig
from .documents import InputError

# PEFT's own file names would make `AutoModel` load the plain encoder in place of this model.
ADAPTER_FILE = "spare_adapter.safetensors"
LORA_SCALE = 2.0


class Encoder(NamedTuple):
    weights: dict[str, Tensor]  # under this model's names, with cross-attention as a copy of self-attention
    tokenizer: Any
    identity: dict[str, Any]  # what an adapter checkpoint records of it


def load_encoder(config: SpareConfig, identity: Mapping[str, Any], **hub_options: Any) -> Encoder:
    """The encoder that `identity` names by `encoder` and `revision`, verified by its `checksum` if it has one."""
    name, hub_options = identity["encoder"], {**hub_options, "revision": identity["revision"]}
    with quiet_loading():
        encoder = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32, **hub_options)
    if identity["revision"] and not hub_options.get("force_download"):
        # A commit never changes, so its cached tokenizer needs none of the loader's calls to the Hub.
        cached = try_to_load_from_cache(name, "tokenizer.json", hub_options.get("cache_dir"), identity["revision"])
        hub_options["local_files_only"] = hub_options.get("local_files_only") or isinstance(cached, str)
    tokenizer = load_tokenizer(name, config, **hub_options)
    weights = encoder.state_dict(prefix="encoder.")
    vocabulary = tokenizer.get_vocab()
    found = checksum(weights, "\n".join(sorted(vocabulary, key=vocabulary.get)))
    if identity.get("checksum", found) != found:
        raise InputError(
            f"The encoder {name} is not the one that this adapter was trained on: its weights or vocabulary differ. "
            "If its cached copy is damaged, load again with force_download=True."
        )
    for index, layer in enumerate(encoder.encoder.layer[-config.decoder_layers :]):
        copied = layer.attention.state_dict(prefix=f"decoder.cross_attention.{index}.")
        weights.update({key: value.clone() for key, value in copied.items()})
    return Encoder(weights, tokenizer, {**identity, "checksum": found})


def load_tokenizer(source: str, config: SpareConfig, **hub_options: Any) -> Any:
    return AutoTokenizer.from_pretrained(source, config=config.encoder_config, **hub_options)


def checksum(weights: Mapping[str, Tensor], text: str = "") -> str:
    """Notices changed weights, whatever they are named. It adds their bits, which is ten times as fast as a hash."""
    raw = (value.cpu().flatten().view(torch.uint8).numpy() for value in weights.values())
    sums = sorted(int(data[len(data) % 8 :].view("<u8").sum()) + int(data[:8].sum()) for data in raw)
    return hashlib.sha256(f"{sums}{text}".encode()).hexdigest()[:16]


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
