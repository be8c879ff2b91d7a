"""doccano's JSON Lines for relation projects. Its offsets count UTF-16 units, as its browser code does."""

from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..documents import Document, InputError
from .jsonl import to_line
from .span_graph import Link, Losses, Node, SpanGraph


def is_example(row: object) -> bool:
    return isinstance(row, dict) and "events" not in row and "text" in row and ("relations" in row or "label" in row)


def from_example(row: dict[str, Any], place: str) -> SpanGraph:
    if "relations" not in row:
        raise InputError(
            f'{place}: this doccano export has no relations. Export a project with "Use relation labeling".'
        )
    graph = SpanGraph(str(row.get("document_id", row.get("id", place))), row["text"], place)
    # Where each two-unit character begins, in units.
    wide = [position + before for before, position in enumerate(_wide_characters(graph.text))]
    for entity in row["entities"]:
        start, end = (entity[key] - bisect_left(wide, entity[key]) for key in ("start_offset", "end_offset"))
        span: Any = {"start": start, "end": end}
        graph.nodes[entity["id"]] = Node(entity["label"], span)
    graph.links = [Link(link["from_id"], link["type"], link["to_id"]) for link in row["relations"]]
    return graph


def write_doccano(documents: Iterable[Document], path: Path, losses: Losses) -> None:
    with path.open("wb") as file:
        for document in documents:
            graph, wide = SpanGraph.of(document, losses), _wide_characters(document["text"])
            entities = []
            for key, node in graph.nodes.items():
                start, end = (at + bisect_left(wide, at) for at in (node.span["start"], node.span["end"]))
                entities.append({"id": key, "label": node.label, "start_offset": start, "end_offset": end})
            links = enumerate(graph.links, 1)
            relations = [
                {"id": n, "from_id": source, "to_id": target, "type": role} for n, (source, role, target) in links
            ]
            file.write(
                to_line({"text": graph.text, "document_id": graph.id, "entities": entities, "relations": relations})
            )


def _wide_characters(text: str) -> list[int]:
    return [position for position, character in enumerate(text) if character > "\uffff"]
