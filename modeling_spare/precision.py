"""The precision that the encoder's matrix products run in."""

import copy
from itertools import chain
from typing import TypeVar

import torch
from torch import nn

from .documents import InputError

PRECISIONS = ("auto", "fp32", "bf16")
Model = TypeVar("Model", bound=nn.Module)


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies bf16 itself. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def choose_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, got {precision!r}.")
    if precision != "auto":
        return precision
    return "bf16" if has_fast_bf16(device) else "fp32"


def transformer_linears(model: nn.Module) -> dict[str, nn.Linear]:
    """The linear layers of the encoder and of cross-attention, by name: nearly all of the model's work."""
    modules = model.named_modules()
    return {n: m for n, m in modules if isinstance(m, nn.Linear) and n.startswith(("encoder.", "decoder."))}


def fast_copy(model: Model, precision: str) -> Model:
    """A copy of the model for inference. It shares all weights but the converted ones, and leaves `model` as it is."""
    shared = chain(model.parameters(), model.buffers(), [model.config, model.tokenizer, model.exact_weights])
    fast = copy.deepcopy(model, {id(value): value for value in shared}).eval()
    if precision == "bf16":
        for linear in transformer_linears(fast).values():
            for name, value in list(linear.named_parameters()):
                setattr(linear, name, nn.Parameter(value.detach().bfloat16(), requires_grad=False))
    return fast
