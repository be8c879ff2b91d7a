"""Run on two processes by test_training.py: trains, and records each one's weights and what it scored."""

import json
import sys
from pathlib import Path

from tiny import SCHEMA, make_document

from modeling_spare.adapter import checksum
from modeling_spare.training import SpareTrainer, SpareTrainingArguments, start_model, trainer

encoder, folder = sys.argv[1], Path(sys.argv[2])
args = SpareTrainingArguments(str(folder), batch_tokens=1, num_train_epochs=2, bf16=False, save_strategy="no")
# Two batches an epoch, so in every step one process has no events. The processes draw different first weights.
documents = [make_document(0, 1), {"text": "The day was calm.", "events": []}]
model = start_model(encoder, SCHEMA, graph_size=8).model
model.span_selector.slot.bias.data += args.process_index
spare_trainer = SpareTrainer(model, args, documents, [make_document(seed) for seed in range(5)])
before = checksum(model.state_dict())
spare_trainer.train()

scored, report = [], trainer.report
trainer.report = lambda results: scored.extend(d["id"] for d, _ in results["end_to_end"]) or report(results)
spare_trainer.evaluate()
record = {"before": before, "after": checksum(model.state_dict()), "scored": sorted(scored)}
(folder / f"{args.process_index}.json").write_text(json.dumps(record))
