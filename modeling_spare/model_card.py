"""The model card, written from a checkpoint's config."""

import html
import re
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from .configuration_spare import SpareConfig
from .publishing import GENERATED
from .schema import Schema

REQUIREMENTS = ("transformers>=5.27,<6", "torch>=2.13", "pytorch-crf", "scipy", "sentencex")
_FINDS = {
    "triggers": "It finds the events in a text, with their triggers and arguments.",
    "types": "It finds the event types in a text, and the arguments of each. It does not mark triggers.",
    "nothing": "It finds the arguments of given events. It does not detect events.",
}


def model_card(config: SpareConfig, repo_id: str, tags: list[str] | None = None) -> str:
    schema, stages = Schema.from_dict(config.schema), config.training_history or []
    example: Any = "Your text."
    if config.detects == "nothing":
        example = {"text": example, "events": [{"event_type": schema.event_types[0].name}]}
    scores = [(s["data"], s["split"], s["measure"], f"{100 * s['f1']:.1f}") for s in config.measured_scores or []]
    training = [
        (s["data"], f"{s['documents']:,}", f"{s['events']:,}", ", ".join(f"{k} {v}" for k, v in s["settings"].items()))
        for s in stages
    ]
    requirements = " ".join(f'"{name}"' for name in REQUIREMENTS)
    return f"""---
{_metadata(config, repo_id, tags or []).to_yaml()}
---
{GENERATED}

# {repo_id}

A SPARE event extraction model, made with modeling-spare. {_FINDS[config.detects]}

## Use

```python
import modeling_spare
from transformers import pipeline

extract = pipeline("event-extraction", model={repo_id!r})
extract({example!r})
```

Without modeling-spare, run `pip install {requirements}`, drop the first import, and pass `trust_remote_code=True`.

## Scores

{_table(["Data", "Split", "Measure", "F1"], scores) if scores else "None were measured."}

Spans must match exactly. Dev data chose the checkpoint and its thresholds, so dev scores are optimistic.

## Training

{_table(["Data", "Documents", "Events", "Settings"], training) if training else "Not recorded."}

## Limits

- It knows only the event types below, and is less accurate on text unlike its training data.
- An argument has at most {config.max_span_words} words, and lies in its trigger's window of about \
{config.window_tokens + 2 * config.context_tokens} tokens.
- It does not say whether an event really happened, nor which mentions are the same event or person.

## Schema

{_table(["Event type", "Roles"], [(t.name, ", ".join(t.roles)) for t in schema.event_types])}
"""


def _metadata(config: SpareConfig, repo_id: str, tags: list[str]) -> ModelCardData:
    results = [
        EvalResult(
            task_type="token-classification",
            task_name="Event extraction",
            dataset_type=re.sub(r"[^\w.-]+", "-", score["data"].lower()),
            dataset_name=score["data"],
            dataset_split=score["split"],
            metric_type="f1",
            metric_name=score["measure"],
            metric_value=round(100 * score["f1"], 1),
        )
        for score in config.measured_scores or []
    ]
    return ModelCardData(
        library_name="transformers",
        base_model=config.base_encoder,
        tags=["event-extraction", "spare", *tags],
        model_name=repo_id.split("/")[-1],
        eval_results=results or None,
    )


def _table(header: list[str], rows: list[Any]) -> str:
    def cell(value: str) -> str:
        return re.sub(r"[|\[\]`*]", r"\\\g<0>", html.escape(" ".join(value.split()), quote=False))

    lines = [header, ["---"] * len(header), *([cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
