"""What annotation tools have in common: labelled spans, and labelled links between them."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..documents import Document, InputError, Span, parse_document

# The label of a predicted argument, since the model gives roles and no entity types.
UNTYPED = "Entity"
# What a reader or a writer could not carry over, by cause.
Losses = Counter[str]


class Node(NamedTuple):
    label: str
    span: Span
    is_event: bool = False
    score: float | None = None


class Link(NamedTuple):
    source: Hashable
    role: str
    target: Hashable


@dataclass
class SpanGraph:
    id: str
    text: str
    place: str = ""
    nodes: dict[Hashable, Node] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)

    def to_document(self, losses: Losses) -> Document:
        """An event node is a trigger, and a link from it is an argument."""
        keys = [key for key, node in self.nodes.items() if node.is_event]
        index = {key: number for number, key in enumerate(keys)}
        events: list[Any] = [
            {"event_type": node.label, "trigger": node.span, "score": node.score, "arguments": []}
            for node in map(self.nodes.__getitem__, keys)
        ]
        for source, role, target in self.links:
            if absent := [key for key in (source, target) if key not in self.nodes]:
                raise InputError(f"{self.place}: a link refers to {absent[0]}, which is not defined. Add or unlink it.")
            node = self.nodes[target]
            if source in index:
                kind = {"event": index[target]} if node.is_event else {"entity_type": node.label}
                events[index[source]]["arguments"].append({"role": role or node.label, **node.span, **kind})
            else:
                losses["relations between entities (left out)"] += 1
        entities = [{**node.span, "entity_type": node.label} for node in self.nodes.values() if not node.is_event]
        return parse_document({"id": self.id, "text": self.text, "events": events, "entities": entities}, self.place)

    @classmethod
    def of(cls, document: Document, losses: Losses) -> "SpanGraph":
        """Nodes are numbered from 1. An argument that is another event's trigger is linked to that event."""
        graph = cls(document["id"], document["text"])
        entities: dict[tuple[int, int, str | None], int] = {}

        def add(node: Node) -> int:
            graph.nodes[len(graph.nodes) + 1] = node
            return len(graph.nodes)

        def entity(span: Any) -> int:
            start, end, label = span["start"], span["end"], span.get("entity_type")
            if (start, end, label) not in entities:
                entities[start, end, label] = add(Node(label or UNTYPED, span))
                entities.setdefault((start, end, None), entities[start, end, label])
            return entities[start, end, label]

        for span in document.get("entities", []):
            entity(span)
        events = {n: event for n, event in enumerate(document.get("events", [])) if event["trigger"]}
        losses["events without a trigger (left out)"] += len(document.get("events", [])) - len(events)
        spans: dict[int, Any] = {number: event["trigger"] for number, event in events.items()}
        keys = {n: add(Node(e["event_type"], spans[n], True, e.get("score"))) for n, e in events.items()}
        on_span = {(span["start"], span["end"]): number for number, span in reversed(spans.items())}
        for number, event in events.items():
            for argument in event["arguments"]:
                guess = None if "entity_type" in argument else on_span.get((argument["start"], argument["end"]))
                other = argument.get("event", None if guess == number else guess)
                target = keys[other] if other in keys else entity(argument)
                graph.links.append(Link(keys[number], argument["role"], target))
        return graph


def mark_events(graphs: Sequence[SpanGraph], known: Collection[str] | None) -> None:
    """For tools that do not tell triggers from entities: a label that links start from is an event type.

    Where `known` names the event types, a further label is one only if no link ends at it. So relations between
    entities make no events, and an event of an unknown type still counts.
    """
    links = [(g.nodes.get(link.source), g.nodes.get(link.target)) for g in graphs for link in g.links]
    event_types = {source.label for source, _ in links if source}
    if known is not None:
        event_types = (event_types - {target.label for _, target in links if target}) | set(known)
    for graph in graphs:
        graph.nodes = {key: node._replace(is_event=node.label in event_types) for key, node in graph.nodes.items()}
