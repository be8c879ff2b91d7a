"""Runs the layers of a BERT or RoBERTa encoder on packed tokens, so that only attention ever sees padding."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .packing import BlockPacking


class Attended(NamedTuple):
    hidden: Tensor  # [items, hidden]
    query: Tensor  # [groups, heads, width, head size]
    key: Tensor  # [groups, heads, width, head size]


def attend(
    block: Any, hidden: Tensor, packing: BlockPacking, bias: Tensor, memory: tuple[Tensor, BlockPacking] | None = None
) -> Attended:
    """One attention block with its residual: within each group of `hidden`, or from it to that group of `memory`.

    `bias` is added to the attention scores, and broadcasts to [groups, heads, queries, keys].
    """
    projections = block.self

    def heads(values: Tensor, layout: BlockPacking) -> Tensor:
        return layout.pad(values).unflatten(2, (projections.num_attention_heads, -1)).transpose(1, 2)

    inputs = _for_matmul(hidden)
    source, source_packing = (_for_matmul(memory[0]), memory[1]) if memory else (inputs, packing)
    query = heads(projections.query(inputs), packing)
    key = heads(projections.key(source), source_packing)
    value = heads(projections.value(source), source_packing)
    bias = bias.to(query.dtype)
    if query.is_cpu and query.dtype == torch.bfloat16:
        # On a CPU the fused kernel gains nothing from bf16, and the plain products are twice as fast or more.
        query, key = query.contiguous(), key.contiguous()
        context = ((query * query.shape[-1] ** -0.5) @ key.mT).add_(bias).softmax(-1) @ value
    else:
        context = functional.scaled_dot_product_attention(query, key, value, bias)
    context = packing.unpad(context.transpose(1, 2)).flatten(1)
    return Attended(_add_residual(block.output, context, hidden), query, key)


def feed_forward(layer: Any, hidden: Tensor) -> Tensor:
    return _add_residual(layer.output, layer.intermediate(_for_matmul(hidden)), hidden)


def _add_residual(output: Any, update: Tensor, hidden: Tensor) -> Tensor:
    update = output.dense(update)
    if output.training:
        update = _dropout(update, output.dropout.p)
    return output.LayerNorm(update + hidden)


def _dropout(values: Tensor, rate: float) -> Tensor:
    """Dropout from one random byte a value. Drawing a float for each takes a fifth of a CPU training step."""
    dropped = round(rate * 256)
    draws = torch.empty((values.numel() + 7) // 8, dtype=torch.int64, device=values.device).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
    return values * (kept.to(values.dtype) * (256 / (256 - dropped)))


def _for_matmul(hidden: Tensor) -> Tensor:
    """Cast once for all the products that follow. The residual stream stays in the model's own precision."""
    device = hidden.device.type
    return hidden.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else hidden
