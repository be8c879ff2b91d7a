"""Find the events in texts."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console

from ..display.terminal import events_table
from ..documents import Document, InputError
from ..extraction import extract_documents
from ..formats import read_documents, write_documents
from ..formats.jsonl import to_line
from .options import add_model_options, pipeline_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="text, JSON Lines or Parquet files")
    parser.add_argument(
        "-o", "--output", type=Path, help="a new .jsonl file (default: a table on a terminal, JSON Lines into a pipe)"
    )
    parser.add_argument("--event-type", action="append", metavar="TYPE", help="keep only this type; may be repeated")
    parser.add_argument(
        "--detect", action="store_true", help="ignore the events that documents give, and detect them from the text"
    )
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError("extraction runs in one process. Launch one, or give each process its own files.")
    readers = [read_documents(path) for path in args.inputs]

    def results() -> Iterable[Document]:
        """A generator, so that a bad output path is refused before the model loads."""
        extract = pipeline_from(args, event_types=args.event_type)
        yield from extract_documents(extract, (document for reader in readers for document in reader), args.detect)

    if args.output:
        write_documents(results(), args.output)
    elif sys.stdout.isatty():
        console = Console()
        for document in results():
            console.print(events_table(document))
    else:
        sys.stdout.buffer.writelines(to_line(document).encode() for document in results())
        sys.stdout.buffer.flush()
    return 0
