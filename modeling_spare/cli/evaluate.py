"""Score a model, or saved predictions, against gold documents."""

import argparse
import json
from pathlib import Path

from ..display.terminal import print_scores
from ..evaluation.protocols import DEFAULT_PROTOCOLS, PROTOCOLS, compare_documents, report, run_protocol
from ..formats import read_documents
from .options import add_model_options, pipeline_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", type=Path, metavar="GOLD", help="annotated documents, as JSON Lines or Parquet")
    parser.add_argument("--predictions", type=Path, help="score this output of `spare extract`, and run no model")
    parser.add_argument(
        "--protocol",
        action="append",
        choices=PROTOCOLS,
        help="what the model is given; may be repeated (default: triggers_given and end_to_end)",
    )
    parser.add_argument("--details", action="store_true", help="also print the scores by type and role")
    parser.add_argument("--json", action="store_true", help="print every score as JSON")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="write plots there (needs the `plot` extra)")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.plots:
        from ..display.plots import save_plots
    gold = list(read_documents(args.gold))
    if args.predictions:
        results = {"predictions": compare_documents(list(read_documents(args.predictions)), gold)}
    else:
        extract = pipeline_from(args)
        results = {name: run_protocol(extract, gold, name) for name in args.protocol or DEFAULT_PROTOCOLS}
    scores = report(results)
    if args.json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores, args.details)
    if args.plots:
        save_plots(results, args.plots)
    return 0
