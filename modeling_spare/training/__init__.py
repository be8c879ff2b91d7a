"""Training: `train` for a whole run, or `start_model` and `SpareTrainer` for control of each step."""

from .arguments import SpareTrainingArguments
from .run import check, train
from .start import start_model
from .syntax import add_syntax
from .trainer import SpareTrainer

__all__ = ["SpareTrainer", "SpareTrainingArguments", "add_syntax", "check", "start_model", "train"]
