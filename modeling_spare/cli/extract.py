"""Find the events in texts. With -o, the same command resumes an interrupted run."""

import argparse
import os
import sys
import time
from pathlib import Path

import torch
from rich.console import Console

from ..display.terminal import events_table
from ..documents import InputError
from ..extraction import Summary, extract_stream, extract_to_file
from ..extraction.run import check_output, process_place
from ..formats import Columns, Corpus
from ..formats.jsonl import to_line
from ..formats.readers import READERS
from .options import add_model_options, pipeline_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="text, CSV, TSV, JSON Lines or Parquet files, folders, datasets, or - for standard input",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="a new .jsonl, .csv, .parquet or .html file (default: a table on a terminal, JSON Lines into a pipe)",
    )
    parser.add_argument("--text-column", metavar="NAME", help="default: text, body, content or the like")
    parser.add_argument("--id-column", metavar="NAME", help="default: id, doc_id or the like, else the row's number")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="NAME", help="carry a column through; repeatable"
    )
    parser.add_argument("--input-format", choices=list(READERS), help="default: by extension; standard input is txt")
    parser.add_argument("--split", help="the split of a dataset that has several")
    parser.add_argument("--event-type", action="append", metavar="TYPE", help="keep only this type; repeatable")
    parser.add_argument("--detect", action="store_true", help="ignore the events that documents give, and detect anew")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    started, (rank, processes) = time.monotonic(), process_place()
    columns = Columns(
        args.text_column, args.id_column, tuple(dict.fromkeys(args.keep)), () if args.detect else ("events",)
    )
    corpus = Corpus(args.inputs, columns, args.input_format, args.split)
    if args.output:
        check_output(args.output)
    elif processes > 1:
        raise InputError("several processes need a file to write to. Give -o.")
    if processes > 1 and args.device is None and torch.cuda.is_available():
        args.device = f"cuda:{os.environ.get('LOCAL_RANK', '0')}"
    extract = pipeline_from(args, event_types=args.event_type)
    if args.output:
        summary = extract_to_file(extract, corpus, args.output)
    else:
        summary, console = Summary(), Console() if sys.stdout.isatty() else None
        for result in extract_stream(extract, corpus, summary):
            if console:
                console.print(events_table(result))
            else:
                sys.stdout.buffer.write(to_line(result))
                sys.stdout.buffer.flush()
    if rank == 0:
        written = f" Wrote {args.output}." if args.output else ""
        print(f"{summary} Took {time.monotonic() - started:,.0f} s.{written}", file=sys.stderr)
    return 1 if summary.errors else 0
