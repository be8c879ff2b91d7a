"""Inference-only linear layers for x86 processors, with their weights laid out once for oneDNN."""

import os
import platform
from typing import Literal

import torch
from torch import Tensor, nn

_BEFORE_VNNI = ("SSE41", "AVX", "AVX2", "AVX512_CORE")


def has_onednn(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and platform.machine().lower() in ("x86_64", "amd64")
        and torch.backends.mkldnn.is_available()
    )


def cpu_has(feature: Literal["bf16", "vnni"]) -> bool:
    """Whether the processor has these instructions, and oneDNN's own limit, if one is set, allows them."""
    names, without = {
        "bf16": (("avx512_bf16", "amx_bf16"), (*_BEFORE_VNNI, "AVX2_VNNI", "AVX512_CORE_VNNI")),
        "vnni": (("avx512_vnni", "avx_vnni"), _BEFORE_VNNI),
    }[feature]
    allowed = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() not in without
    return allowed and any(map(torch.cpu.get_capabilities().get, names))


class Bf16Linear(nn.Module):
    """A plain layer lays its weights out anew at each call, which is a third of its time on one sentence."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().bfloat16(), 1024)
        self.bias = None if linear.bias is None else linear.bias.detach().bfloat16()

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs.bfloat16(), self.packed, self.bias, "none", [], "")


class Int8Linear(nn.Module):
    """Quantises each token by its own range, so that no result depends on the rest of the batch.

    A few input features of a pretrained encoder are far larger than the others, and would take the whole range.
    Each feature is therefore divided by a factor, and its weights multiplied by it. `peaks` [inputs] holds the
    features' typical largest values.
    """

    def __init__(self, linear: nn.Linear, peaks: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        factors = (peaks.clamp(min=float(peaks.median()) + 1e-6) / weight.abs().amax(0).clamp(min=1e-6)).sqrt()
        weight = weight * factors
        # Without VNNI instructions, pairs of products are summed in 16 bits, which full-range weights overflow.
        largest = 127 if cpu_has("vnni") else 63
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / largest
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round_().to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.smoothing = factors.reciprocal()
        self.bias = (torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()).to(dtype)
        self.middle = torch.tensor(128.5)

    def forward(self, inputs: Tensor) -> Tensor:
        smooth = inputs * self.smoothing
        steps = smooth.amax(1, keepdim=True).maximum(-smooth.amin(1, keepdim=True)).clamp_(min=1e-12).div_(127)
        quantised = torch.addcmul(self.middle, smooth, steps.reciprocal(), out=smooth).to(torch.uint8)
        dtype = self.bias.dtype
        products = torch.ops.onednn.qlinear_pointwise(
            quantised, 1.0, 128, self.packed, self.scales, self.zero_points, None, 1.0, 0, dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, products, steps.to(dtype), out=products)
