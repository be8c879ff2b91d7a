"""Convert annotations or predictions between our format, brat, Label Studio and doccano."""

import argparse
from pathlib import Path

from ..formats.annotations import WRITERS, load_annotations, log_losses, write_annotations
from ..schema import Schema
from .data_options import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help=FORMATS)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new file, or a new folder for brat")
    parser.add_argument(
        "--to", choices=list(WRITERS), help="default: ours for .jsonl and .parquet, label-studio for .json, else brat"
    )
    parser.add_argument("--schema", help="says which Label Studio or doccano labels are event types")
    parser.add_argument("--split", help="the split of a dataset that has several")


def run(args: argparse.Namespace) -> int:
    documents = load_annotations(args.input, Schema.load(args.schema).type_ids if args.schema else None, args.split)
    log_losses(args.output, write_annotations(documents, args.output, args.to))
    events = sum(len(document.get("events", [])) for document in documents)
    print(f"Documents: {len(documents):,}. Events: {events:,}. Wrote {args.output}.")
    return 0
