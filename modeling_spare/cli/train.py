"""Train a model on annotated documents. The same command resumes an interrupted run."""

import argparse
import dataclasses
import difflib
import json
from pathlib import Path
from typing import Any

from ..configuration_spare import ABLATIONS, SpareConfig
from ..display.terminal import print_scores
from ..documents import InputError
from ..formats import load_annotations
from .data_options import add_data_options, data_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="a new folder for the model")
    parser.add_argument(
        "--epochs", type=float, dest="num_train_epochs", metavar="N", help="default: 3 to 30, by the data's size"
    )
    parser.add_argument("--learning-rate", type=float, metavar="RATE", help="default: 5e-4 with LoRA, else 2e-5")
    parser.add_argument("--lora-rank", type=int, metavar="N", help="0 fine-tunes every weight (default: 16)")
    parser.add_argument(
        "--batch-tokens", type=int, metavar="N", help="tokens in a batch on each process (default: 400)"
    )
    parser.add_argument("--seed", type=int, help="default: 42")
    parser.add_argument("--without", action="append", default=[], choices=ABLATIONS, help="an ablation of the paper")
    parser.add_argument("--as-adapter", action="store_true", help="save only the LoRA adapter and the heads")
    parser.add_argument("--data-name", metavar="NAME", help="what the model card calls the data")
    parser.add_argument("--push-to-hub", metavar="OWNER/NAME", help="publish the finished model there")
    parser.add_argument("--public", action="store_true", help="make a new repository public (default: private)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any field of SpareConfig or SpareTrainingArguments, such as max_span_words=20; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    # Imported here, since the Trainer and PEFT take seconds to load and most subcommands do not need them.
    from ..training import SpareTrainingArguments, train

    names = ("num_train_epochs", "learning_rate", "lora_rank", "batch_tokens", "seed", "data_name")
    options = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.push_to_hub:
        options |= {"push_to_hub": True, "hub_model_id": args.push_to_hub, "hub_private_repo": not args.public}
    config: dict[str, Any] = {f"use_{part}": False for part in args.without}
    destinations = {
        **{field.name: options for field in dataclasses.fields(SpareTrainingArguments) if field.name != "output_dir"},
        **{field.name: config for field in dataclasses.fields(SpareConfig) if field.name != "schema"},
    }
    for setting in args.set:
        name, equals, value = setting.partition("=")
        if not equals or name not in destinations:
            nearest = difflib.get_close_matches(name, destinations, 1, 0)[0]
            raise InputError(f"--set {setting}: expected NAME=VALUE with a known name, such as {nearest}.")
        destinations[name][name] = _literal(value)
    data = data_from(args, load_annotations)
    if scores := train(output=args.output, as_adapter=args.as_adapter, config=config, **data, **options):
        print("Scores on dev, which also guided training and set the thresholds:")
        print_scores(scores, details=False)
    return 0


def _literal(value: str) -> Any:
    try:
        return json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return value
