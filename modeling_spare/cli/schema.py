"""Show the event types and roles of a model or of annotated data, or write them as an editable file."""

import argparse
import json
from pathlib import Path

from rich.console import Console

from ..display.terminal import schema_table
from ..documents import InputError
from ..formats.annotations import load_annotations
from ..pipeline_spare import load_config
from ..schema import Schema
from .data_options import FORMATS
from .options import add_model_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("data", nargs="?", metavar="DATA", help=f"infer the schema from {FORMATS}")
    add_model_argument(source)
    parser.add_argument("-o", "--output", type=Path, help="write a new schema file, with its prompts")


def run(args: argparse.Namespace) -> int:
    if args.output and args.output.exists():
        raise InputError(f"{args.output} exists, and is not overwritten. Give a new name, or remove it.")
    if args.data:
        schema = Schema.infer(load_annotations(args.data, split="train"))
    else:
        schema = Schema.from_dict(load_config(args.model).schema)
    if args.output:
        args.output.write_text(json.dumps(schema.to_dict(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    else:
        Console().print(schema_table(schema))
    return 0
