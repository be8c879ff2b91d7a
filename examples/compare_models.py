"""Tells whether models differ by more than noise: Arg-C with triggers given, each against the first model.

python examples/compare_models.py GOLD MODEL OTHER_MODEL...
"""

import sys
from pathlib import Path

from modeling_spare.evaluation.protocols import outcomes_of, run_protocol
from modeling_spare.evaluation.scores import Counts, f1_interval
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_pipeline

if len(sys.argv) < 4:
    sys.exit(__doc__)
gold = load_annotations(sys.argv[1])
baseline: list[Counts] = []

print("| Model | Arg-C | Against the first |\n|---|---|---|")
for model in sys.argv[2:]:
    compared = run_protocol(load_pipeline(model), gold, "triggers_given")
    counts = [Counts.of(outcomes_of([document], "arg_c")) for document in compared]
    baseline = baseline or counts
    f1 = sum(counts, Counts()).f1
    score = [f1, *f1_interval(counts)]
    gain = [f1 - sum(baseline, Counts()).f1, *f1_interval(counts, baseline)]
    row = "| {} | {:.1f} [{:.1f}, {:.1f}] | {:+.1f} [{:+.1f}, {:+.1f}] |"
    print(row.format(Path(model).name, *(100 * value for value in score + gain)))
