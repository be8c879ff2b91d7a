"""Score a model, or saved predictions, against gold documents."""

import argparse
import json
from pathlib import Path

from ..display.terminal import print_mistakes, print_scores
from ..evaluation.errors import mistakes
from ..evaluation.protocols import DEFAULT_PROTOCOLS, PROTOCOLS, compare_documents, report, run_protocol
from ..formats import load_annotations
from .data_options import FORMATS
from .options import add_model_options, pipeline_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help=f"annotated documents: {FORMATS}")
    parser.add_argument("--split", help="the split of a dataset that has several")
    parser.add_argument("--predictions", type=Path, help="score this output of `spare extract`, and run no model")
    parser.add_argument(
        "--protocol",
        action="append",
        choices=PROTOCOLS,
        help="what the model is given; may be repeated (default: triggers_given and end_to_end)",
    )
    parser.add_argument("--details", action="store_true", help="also print the scores by type and role")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--json", action="store_true", help="print every score as JSON")
    view.add_argument("--errors", action="store_true", help="also list the misses and false alarms, in context")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="write plots there (needs the `plot` extra)")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.plots:
        from ..display.plots import save_plots
    if args.predictions:
        gold = load_annotations(args.gold, split=args.split)
        results = {"predictions": compare_documents(load_annotations(args.predictions), gold)}
    else:
        extract = pipeline_from(args)
        gold = load_annotations(args.gold, extract.model.schema.type_ids, args.split)
        results = {name: run_protocol(extract, gold, name) for name in args.protocol or DEFAULT_PROTOCOLS}
    scores = report(results)
    for protocol, compared in results.items() if args.errors else []:
        print_mistakes(protocol, mistakes(compared))
    if args.json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores, args.details)
    if args.plots:
        save_plots(results, args.plots)
    return 0
