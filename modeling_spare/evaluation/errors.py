"""Misses and false alarms, each in its context."""

from collections.abc import Iterator
from typing import NamedTuple

from ..documents import Span
from .protocols import Compared

CONTEXT = 50


class Mistake(NamedTuple):
    document: str
    kind: str  # "missed" or "false alarm"
    label: str  # the event type, and for an argument its role
    context: str  # the trigger in [[ ]] and the argument in << >>


def mistakes(compared: Compared) -> Iterator[Mistake]:
    """Wrong triggers, and wrong arguments under right triggers, in text order."""
    for document, outcomes in compared:
        wrong = [o for o in outcomes if o.measure in ("trigger_c", "arg_c") and o.predicted != o.gold]
        wrong_events = {id(outcome.event) for outcome in wrong if outcome.argument is None}
        for outcome in sorted(wrong, key=lambda o: o.event["trigger"]["start"] if o.event["trigger"] else 0):
            event, argument = outcome.event, outcome.argument
            if argument is None or id(event) not in wrong_events:
                label = event["event_type"] + (f" / {argument['role']}" if argument else "")
                context = _marked(document["text"], event["trigger"], argument)
                yield Mistake(document["id"], "missed" if outcome.gold else "false alarm", label, context)


def _marked(text: str, trigger: Span | None, argument: Span | None) -> str:
    spans = [(span, marks) for span, marks in ((trigger, ("[[", "]]")), (argument, ("<<", ">>"))) if span]
    edges = sorted(
        edge for span, (left, right) in spans for edge in ((span["start"], 1, left), (span["end"], 0, right))
    )
    pieces, at = [], max(0, edges[0][0] - CONTEXT)
    for position, _, mark in edges:
        between = text[at:position]
        pieces += [between if len(between) < 4 * CONTEXT else f"{between[:CONTEXT]} ... {between[-CONTEXT:]}", mark]
        at = position
    return " ".join(("".join(pieces) + text[at : at + CONTEXT]).split())
