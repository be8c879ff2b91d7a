"""Label Studio's JSON: a list of tasks, whose results are labelled regions and relations."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..documents import Document, InputError
from .rows import TEXT_NAMES, column_key
from .span_graph import Link, Losses, Node, SpanGraph

# The names of the `Labels` and `Text` tags in Label Studio's own templates for entities and relations.
_TAGS = {"from_name": "label", "to_name": "text"}


def is_task(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("data"), dict) and "text" not in row


def from_task(task: dict[str, Any], place: str, use_predictions: bool, losses: Losses) -> SpanGraph | None:
    """The ground truth, or else the latest annotation. None if the task has none."""
    done = [
        a for a in task.get("predictions" if use_predictions else "annotations") or [] if not a.get("was_cancelled")
    ]
    if not done:
        losses["tasks without an annotation (left out)"] += 1
        return None
    losses["other annotations of the same task (left out)"] += len(done) - 1
    chosen = max(reversed(done), key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
    data = task["data"]
    graph = SpanGraph(str(data.get("document_id", task.get("id", place))), _text(data, place), place)
    for index, result in enumerate(chosen["result"]):
        if result["type"] == "relation":
            ends = [result["from_id"], result["to_id"]][:: -1 if result.get("direction") == "left" else 1]
            graph.links += [Link(ends[0], role, ends[1]) for role in result.get("labels") or [""]]
        elif result["type"] == "labels" and result["value"].get("labels"):
            value = result["value"]
            span: Any = {"start": value["start"], "end": value["end"], "word": value.get("text")}
            if span["word"] == graph.text[span["start"] : span["end"]].replace("\r", "\n").replace("\n", "\\n"):
                span["word"] = None  # it quotes a line break as a backslash and an n
            graph.nodes[result.get("id", index)] = Node(value["labels"][0], span, score=result.get("score"))
            losses["further labels on one region (left out)"] += len(value["labels"]) - 1
        else:
            losses[f"results of type {result['type']} (left out)"] += 1
    return graph


def _text(data: dict[str, Any], place: str) -> str:
    texts = {column_key(name): value for name, value in data.items() if isinstance(value, str)}
    name = next((name for name in TEXT_NAMES if name in texts), next(iter(texts)) if len(texts) == 1 else None)
    if name is None:
        raise InputError(f'{place}: cannot tell which of {list(data)} was annotated. Rename that field to "text".')
    return texts[name]


def write_label_studio(documents: Iterable[Document], path: Path, losses: Losses) -> None:
    """Tasks to import, with the events as pre-annotations."""
    tasks = []
    for document in documents:
        graph = SpanGraph.of(document, losses)
        results: list[dict[str, Any]] = []
        for key, (label, span, _, score) in graph.nodes.items():
            value = {"start": span["start"], "end": span["end"], "text": span["word"], "labels": [label]}
            scored = {} if score is None else {"score": score}
            results.append({"id": f"s{key}", "type": "labels", **_TAGS, "value": value, **scored})
        for source, role, target in graph.links:
            ends = {"from_id": f"s{source}", "to_id": f"s{target}"}
            results.append({"type": "relation", **ends, "direction": "right", "labels": [role]})
        prediction = {"model_version": "modeling-spare", "result": results}
        tasks.append({"data": {"text": graph.text, "document_id": graph.id}, "predictions": [prediction]})
    path.write_text(json.dumps(tasks), encoding="ascii")
