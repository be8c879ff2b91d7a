"""LoRA training, and the adapter checkpoints that it can be saved as."""

import copy
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import save_file
from torch import Tensor

from ..adapter import ADAPTER_FILE, LORA_SCALE, plain_name
from ..modeling_spare import SpareForEventArgumentExtraction
from ..precision import transformer_linears

_PRETRAINED = ("encoder.", "decoder.cross_attention.")


def has_lora(model: SpareForEventArgumentExtraction) -> bool:
    return any(isinstance(module, LoraLayer) for module in model.modules())


def add_lora(model: SpareForEventArgumentExtraction, rank: int) -> None:
    """Freeze the pretrained weights, but for layer norms, and give each of their linear layers an adapter."""
    config = LoraConfig(r=rank, lora_alpha=int(rank * LORA_SCALE), target_modules=list(transformer_linears(model)))
    inject_adapter_in_model(config, model)
    # Left in place, these make transformers save the model as a PEFT adapter.
    vars(model).pop("peft_config", None)
    vars(model).pop("_hf_peft_config_loaded", None)
    for name, parameter in model.named_parameters():
        is_adapted = ".lora_" in name or (".LayerNorm." in name and ".embeddings." not in name)
        parameter.requires_grad = is_adapted or not name.startswith(_PRETRAINED)


def hold_frozen_in_bf16(model: SpareForEventArgumentExtraction) -> None:
    """Spare autocast from converting the frozen weights at every step. The model keeps the originals for saving."""
    for name, module in model.named_modules():
        if isinstance(module, LoraLayer):
            module.cast_input_dtype_enabled = False
            for key, parameter in module.get_base_layer().named_parameters():
                model.exact_weights.setdefault(f"{name}.{key}", parameter.detach().cpu())
                parameter.data = parameter.data.bfloat16()


def trained_weights(model: SpareForEventArgumentExtraction) -> dict[str, Tensor]:
    """All that a run changes or draws, by plain name. The tensors are the model's own."""
    weights = model.state_dict(keep_vars=True).items()
    return {
        plain_name(n): value.detach() for n, value in weights if value.requires_grad or not n.startswith(_PRETRAINED)
    }


def save_adapter(model: SpareForEventArgumentExtraction, folder: Path, base: dict[str, Any]) -> None:
    """Write an adapter checkpoint in fp16. `base` is the identity of the encoder whose weights are frozen."""
    config = copy.deepcopy(model.config)
    config.adapter = base
    config.architectures = [type(model).__name__]
    config.save_pretrained(folder)
    weights = {name: value.to("cpu", torch.float16) for name, value in trained_weights(model).items()}
    save_file(weights, folder / ADAPTER_FILE)
