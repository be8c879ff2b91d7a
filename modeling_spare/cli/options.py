"""Options that several subcommands share."""

import argparse
from typing import Any

import torch

from ..bundled import BUNDLED_MODELS, DEFAULT_MODEL, locate_model
from ..documents import InputError
from ..pipeline_spare import EventExtractionPipeline, load_pipeline
from ..precision import PRECISIONS


def add_model_argument(parser: argparse._ActionsContainer, meaning: str = "the model") -> None:
    base, large = BUNDLED_MODELS
    choices = f"{base} (the default), {large}, a folder or a Hub id"
    parser.add_argument("--model", type=locate_model, default=DEFAULT_MODEL, help=f"{meaning}: {choices}")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("--threshold", type=float, help="the lowest event score (default: the model's own)")
    parser.add_argument("--argument-threshold", type=float, help="the lowest argument score (default: the model's own)")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="default: the fastest safe one")


def pipeline_from(args: argparse.Namespace, **options: Any) -> EventExtractionPipeline:
    try:
        torch.empty(0, device=args.device)
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"--device {args.device} cannot be used ({cause}). Leave it out, or give cpu.") from None
    shared = {name: getattr(args, name) for name in ("threshold", "argument_threshold", "device", "precision")}
    return load_pipeline(args.model, **shared, **options)
