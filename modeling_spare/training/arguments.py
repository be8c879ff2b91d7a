"""Training settings."""

from dataclasses import dataclass
from typing import Any

import torch
from transformers import TrainingArguments

from ..documents import InputError
from ..precision import has_fast_bf16

LORA_RATE, FULL_RATE = 5e-4, 2e-5
LORA_DECAY, FULL_DECAY = 0.5, 0.01


@dataclass
class SpareTrainingArguments(TrainingArguments):
    """`TrainingArguments` with defaults that suit this model. Batches are sized by `batch_tokens` alone.

    Args:
        lora_rank: The rank of the LoRA adapter, or 0 to fine-tune every weight.
        learning_rate: The encoder's rate. By default 5e-4 with LoRA and 2e-5 without. Cross-attention gets 1.5
            times as much.
        weight_decay: By default 0.5 with LoRA, where it pulls the encoder back to its start, and 0.01 without.
        head_learning_rate: The rate of the parts that are not pretrained.
        batch_tokens: The tokens in a batch on each process. It also caps a training passage.
        hidden_trigger_share: How often a window also gets a row without a trigger for an event type near it.
        word_dropout: The share of words that are masked.
        data_name: What the model card calls the training data.
        bf16: By default, on where the hardware has it.
    """

    lora_rank: int = 16
    learning_rate: float = 0.0
    head_learning_rate: float = 1e-3
    batch_tokens: int = 400
    hidden_trigger_share: float = 0.1
    word_dropout: float = 0.03
    data_name: str = "Unnamed data"
    hub_private_repo: bool | None = True
    bf16: bool | None = None  # type: ignore[assignment]
    num_train_epochs: float = 5
    warmup_steps: float = 0.1
    weight_decay: float | None = None  # type: ignore[assignment]
    logging_steps: float = 50
    save_total_limit: int | None = 2
    ddp_find_unused_parameters: bool | None = True  # a batch without events leaves the decoder unused
    report_to: Any = "none"

    def __post_init__(self) -> None:
        for name in ("batch_tokens", "num_train_epochs"):
            if not isinstance(value := getattr(self, name), int | float) or value <= 0:
                raise InputError(f"{name} must be a number above 0, got {value!r}.")
        self.learning_rate = self.learning_rate or (LORA_RATE if self.lora_rank else FULL_RATE)
        if self.weight_decay is None:
            self.weight_decay = LORA_DECAY if self.lora_rank else FULL_DECAY
        accelerator = None if self.use_cpu else torch.accelerator.current_accelerator(check_available=True)
        self.use_cpu = accelerator is None
        if self.bf16 is None:
            self.bf16 = not self.fp16 and has_fast_bf16(accelerator or torch.device("cpu"))
        self.per_device_train_batch_size = 1
        self.train_sampling_strategy = "sequential"
        self.remove_unused_columns = self.dataloader_pin_memory = False
        super().__post_init__()
