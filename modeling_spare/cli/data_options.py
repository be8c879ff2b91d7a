"""The options that name annotated data, which `train` and `check` share."""

import argparse
from collections.abc import Callable, Collection
from typing import Any

from ..documents import Document
from ..schema import Schema
from .options import add_model_argument

FORMATS = "a brat folder, a Label Studio or doccano export, JSON Lines, Parquet or a dataset"


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help=f"training documents: {FORMATS}")
    dev = parser.add_mutually_exclusive_group()
    dev.add_argument("--dev", help="documents that choose the checkpoint and calibrate it (default: 15%% of TRAIN)")
    dev.add_argument("--no-dev", action="store_true", help="train on everything, and keep the last checkpoint")
    parser.add_argument("--held-out", help="further documents, such as a test set, whose text must not be trained on")
    parser.add_argument("--schema", help="a schema file, wikievents or rams (default: inferred from TRAIN)")
    add_model_argument(parser, "the SPARE model or encoder to start from")


def data_from(
    args: argparse.Namespace, load: Callable[[str, Collection[str] | None, str | None], list[Document]]
) -> dict[str, Any]:
    """Keyword arguments for `train` or `check`. Of a dataset with several splits, TRAIN means `train`."""
    schema = Schema.load(args.schema) if args.schema else None
    documents = load(args.train, schema.type_ids if schema else None, "train")
    types = schema.type_ids if schema else {e["event_type"] for d in documents for e in d.get("events", [])}
    dev = load(args.dev, types, "validation") if args.dev else [] if args.no_dev else None
    held_out = load(args.held_out, types, "test") if args.held_out else []
    return {"documents": documents, "dev": dev, "held_out": held_out, "schema": schema, "model": args.model}
