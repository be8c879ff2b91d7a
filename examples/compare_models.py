"""Tells whether models differ by more than noise, by a paired bootstrap of each against the first."""

import argparse
from pathlib import Path

from modeling_spare.bundled import locate_model
from modeling_spare.evaluation.protocols import PROTOCOLS, outcomes_of, run_protocol
from modeling_spare.evaluation.scores import MEASURE_NAMES, Counts, f1_interval
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_pipeline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("gold", help="annotated documents")
parser.add_argument("models", nargs="+", type=locate_model, help="the baseline, then the others")
parser.add_argument("--protocol", choices=PROTOCOLS, default="triggers_given")
args = parser.parse_args()
gold = load_annotations(args.gold)
measures = ("trigger_c" if args.protocol == "end_to_end" else "arg_i", "arg_c")
baselines: dict[str, list[Counts]] = {}

print("| Model |", *(f"{MEASURE_NAMES[measure]} | Against the first |" for measure in measures))
print("|---" * 5 + "|")
for model in args.models:
    compared = run_protocol(load_pipeline(model), gold, args.protocol)
    cells = []
    for measure in measures:
        counts = [Counts.of(outcomes_of([document], measure)) for document in compared]
        baseline = baselines.setdefault(measure, counts)
        f1 = sum(counts, Counts()).f1
        values = [f1, *f1_interval(counts), f1 - sum(baseline, Counts()).f1, *f1_interval(counts, baseline)]
        cells.append("{:.1f} [{:.1f}, {:.1f}] | {:+.1f} [{:+.1f}, {:+.1f}] |".format(*(100 * v for v in values)))
    print(f"| {Path(model).name} |", *cells)
