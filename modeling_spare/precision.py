"""The precision that the encoder's matrix products run in."""

import copy
from collections.abc import Callable
from itertools import chain
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .documents import InputError
from .fast_linear import Bf16Linear, Int8Linear, cpu_has, has_onednn

PRECISIONS = ("auto", "fp32", "bf16", "int8")
Model = TypeVar("Model", bound=nn.Module)


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies bf16 itself. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and cpu_has("bf16")


def choose_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, got {precision!r}.")
    if precision == "int8" and not has_onednn(device):
        raise InputError(f"int8 needs an x86 processor, and the device is {device}. Use another precision.")
    if precision != "auto":
        return precision
    return "bf16" if has_fast_bf16(device) else "int8" if has_onednn(device) else "fp32"


def transformer_linears(model: nn.Module) -> dict[str, nn.Linear]:
    """The linear layers of the encoder and of cross-attention, by name: nearly all of the model's work."""
    modules = model.named_modules()
    return {n: m for n, m in modules if isinstance(m, nn.Linear) and n.startswith(("encoder.", "decoder."))}


def fast_copy(model: Model, precision: str, exercise: Callable[[Model], object]) -> Model:
    """A copy of the model for inference. It shares all weights but the converted ones, and leaves `model` as it is.

    `exercise` runs the model on some fixed input, from which int8 learns the sizes of each layer's features.
    """
    shared = chain(model.parameters(), model.buffers(), [model.config, model.tokenizer, model.exact_weights])
    fast = copy.deepcopy(model, {id(value): value for value in shared}).eval()
    linears = transformer_linears(fast)
    device = next(model.parameters()).device
    if precision == "bf16" and has_onednn(device) and has_fast_bf16(device):
        for name, linear in linears.items():
            fast.set_submodule(name, Bf16Linear(linear))
    elif precision == "bf16":
        for linear in linears.values():
            for name, value in list(linear.named_parameters()):
                setattr(linear, name, nn.Parameter(value.detach().bfloat16(), requires_grad=False))
    elif precision == "int8":
        peaks = {linear: torch.zeros(linear.in_features) for linear in linears.values()}

        def record(linear: Any, inputs: tuple[Tensor]) -> None:
            peaks[linear] = peaks[linear].maximum(inputs[0].abs().amax(0))

        for linear in linears.values():
            linear.register_forward_pre_hook(record)
        exercise(fast)
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else next(model.parameters()).dtype
        for name, linear in linears.items():
            fast.set_submodule(name, Int8Linear(linear, peaks[linear], dtype))
    return fast


def autocast(precision: str, device: torch.device) -> torch.autocast:
    """The context that a fast copy is made and run in. Beside int8 layers, attention takes bf16 where it is fast."""
    enabled = precision == "bf16" or (precision == "int8" and has_fast_bf16(device))
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
