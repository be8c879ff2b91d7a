"""Puts a saved model's test scores in its config, from which its card is written.

python examples/recipes/record_scores.py MODEL TEST [DEV]

With DEV, the dev scores are measured again too: an adapter's fp16 rounding moves them a little from training's.
"""

import sys

from modeling_spare.evaluation.protocols import card_scores, evaluate_model
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_config, load_pipeline

if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
model, files = sys.argv[1], dict(zip(("test", "dev"), sys.argv[2:], strict=False))
config, extract = load_config(model), load_pipeline(model)
data = config.measured_scores[0]["data"]
scores = [score for score in config.measured_scores if score["split"] not in files]
for split, path in reversed(files.items()):
    scores += card_scores(evaluate_model(extract, load_annotations(path)), data, split)
config.measured_scores = scores
config.save_pretrained(model)
