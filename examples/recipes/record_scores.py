"""Adds a model's test scores to its config, from which its card is written.

python examples/recipes/record_scores.py MODEL TEST
"""

import sys

from modeling_spare.evaluation.protocols import card_scores, evaluate_model
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_config, load_pipeline

if len(sys.argv) != 3:
    sys.exit(__doc__)
model, test = sys.argv[1:]
config = load_config(model)
dev = [score for score in config.measured_scores if score["split"] == "dev"]
scores = evaluate_model(load_pipeline(model), load_annotations(test))
config.measured_scores = dev + card_scores(scores, dev[0]["data"], "test")
config.save_pretrained(model)
