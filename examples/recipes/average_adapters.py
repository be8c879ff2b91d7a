"""Averages adapters that were trained from one starting adapter, and calibrates the result on dev.

python examples/recipes/average_adapters.py DEV OUTPUT ADAPTER OTHER_ADAPTER...

LoRA's two factors are averaged separately, so the result is no larger.
"""

import sys
import tempfile
from pathlib import Path
from shutil import copytree

import torch
from safetensors.torch import load_file, save_file

from modeling_spare.adapter import ADAPTER_FILE
from modeling_spare.evaluation.calibration import calibrate_and_score
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_config, load_pipeline

if len(sys.argv) < 5:
    sys.exit(__doc__)
dev, output, adapters = load_annotations(sys.argv[1]), sys.argv[2], sys.argv[3:]
config, *others = configs = [load_config(adapter) for adapter in adapters]
if any((other.schema, other.adapter) != (config.schema, config.adapter) for other in others):
    sys.exit("The adapters differ in their schemas or encoders. Give runs from one start, on one schema.")
runs = [load_file(Path(adapter, ADAPTER_FILE)) for adapter in adapters]
weights = {name: torch.stack([run[name] for run in runs]).float().mean(0).half() for name in runs[0]}
last = [one.training_history[-1] for one in configs]
stages = [stage for one in configs for stage in one.training_history]
earlier = [stage for index, stage in enumerate(stages) if stage not in stages[:index] + last]
for stage in last:
    stage["settings"]["share_of_average"] = round(1 / len(runs), 3)
config.training_history = earlier + last
with tempfile.TemporaryDirectory() as folder:
    save_file(weights, Path(folder, ADAPTER_FILE))
    config.save_pretrained(folder)
    calibrate_and_score(load_pipeline(folder), dev, config, last[0]["data"])
    config.save_pretrained(folder)
    copytree(folder, output)
