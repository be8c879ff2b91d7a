"""From the model's tensors to events with character offsets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit

from .configuration_spare import SpareConfig
from .documents import Argument, Event
from .modeling_spare import SpareOutput
from .passages import GivenRow, PlacedWindow, TokenizedDocument
from .schema import Schema

# Spans with lower log odds against the null span are never arguments, and too weak to matter as rivals.
LOWEST_LOGIT = -7.0


class Finding(NamedTuple):
    """One row of a table as an event. An event without a trigger is found in pieces, one for each window."""

    source: TokenizedDocument
    given: int  # its index in the document's events, or -1 if it was detected
    event: Event


def select_spans(logits: NDArray[np.float32], lowest: float = LOWEST_LOGIT) -> Iterator[tuple[int, int, float]]:
    """A role's fillers as (start, end, log odds), best first, from `logits` [first word, length - 1].

    The best span is taken and the spans that overlap it are dropped, until none is left at `lowest` or above. A
    filler's odds are those of being drawn before the null span and before the rivals that it displaces.
    """
    starts, extra = np.nonzero(logits >= LOWEST_LOGIT)
    scores, ends = logits[starts, extra].astype(np.float64), starts + extra + 1
    while len(scores) and scores.max() >= lowest:
        best = scores.argmax()
        apart = (starts >= ends[best]) | (ends <= starts[best])
        rivals = scores[~apart & (np.arange(len(scores)) != best)]
        yield int(starts[best]), int(ends[best]), float(scores[best] - np.logaddexp.reduce(rivals, initial=0.0))
        starts, ends, scores = starts[apart], ends[apart], scores[apart]


def decode(
    output: SpareOutput,
    places: Sequence[PlacedWindow],
    given: Sequence[GivenRow],
    schema: Schema,
    config: SpareConfig,
    argument_threshold: float,
) -> list[Finding]:
    """One finding for each row of a batch's output."""
    rows = output.rows
    assert rows is not None
    windows = np.searchsorted([place.null_word for place in places], rows.start.tolist(), "right") - 1
    row_places = [places[window] for window in windows]
    findings = []
    values = zip(row_places, *(v.tolist() for v in (rows.event_type, rows.start, rows.end, rows.logit)), strict=True)
    for index, (place, type_id, start, end, logit) in enumerate(values):
        if index < len(given):
            origin, score, trigger = given[index].event, 1.0, given[index].trigger
        else:
            origin, score = -1, _score(logit, config.event_calibration)
            trigger = place.source.span(start - place.shift, end - place.shift) if end > start else None
        event = Event(event_type=schema.event_types[type_id].name, score=score, trigger=trigger, arguments=[])
        findings.append(Finding(place.source, origin, event))

    slope, intercept = config.argument_calibration
    lowest = max(LOWEST_LOGIT, (float(torch.tensor(argument_threshold).logit(1e-6)) - intercept) / slope)
    for (row, column), logits in _logits_by_role(output, lowest).items():
        source, _, event = findings[row]
        window = row_places[row].window
        for start, end, logit in select_spans(logits, lowest):
            start, end = start + window.start - 1, end + window.start - 1
            score = _score(logit, config.argument_calibration)
            # A row without a trigger is decoded in every window, so each answers for its own core.
            if score >= argument_threshold and (event["trigger"] or window.core_start <= start < window.core_end):
                role = schema.columns[column][1]
                event["arguments"].append(Argument(role=role, **source.span(start, end), score=score))
    return findings


def _logits_by_role(output: SpareOutput, lowest: float) -> dict[tuple[int, int], NDArray[np.float32]]:
    """The span logits of each (row, column) that may have a filler: the best over its slots."""
    assert output.span_logits is not None and output.slot_row is not None and output.slot_column is not None
    alive = output.span_logits.flatten(1).amax(1) >= max(LOWEST_LOGIT, lowest)
    keys = zip(output.slot_row[alive].tolist(), output.slot_column[alive].tolist(), strict=True)
    roles: dict[tuple[int, int], NDArray[np.float32]] = {}
    for key, logits in zip(keys, output.span_logits[alive].cpu().numpy(), strict=True):
        roles[key] = np.maximum(roles[key], logits) if key in roles else logits
    return roles


def _score(logit: float, calibration: Sequence[float]) -> float:
    return round(float(expit(calibration[0] * logit + calibration[1])), 4)


def assemble(source: TokenizedDocument, findings: Sequence[Finding]) -> list[Event]:
    """A document's events: the given ones in their order, or the detected ones in text order."""
    given = source.document.get("events")
    if given is not None:
        pieces: list[list[Event]] = [[{**event, "score": 1.0, "arguments": []}] for event in given]
        for finding in findings:
            pieces[finding.given].append(finding.event)
        return [_merge(parts) for parts in pieces]
    groups: dict[tuple[int, str], list[Event]] = defaultdict(list)
    for _, _, event in findings:
        groups[event["trigger"]["start"] if event["trigger"] else 0, event["event_type"]].append(event)
    return sorted((_merge(groups[key]) for key in sorted(groups)), key=_position)


def _merge(pieces: Sequence[Event]) -> Event:
    """One event from its windows. Without a trigger, a filler named several times is kept where it scores best."""
    first = pieces[0]
    arguments: list[Argument] = [argument for piece in pieces for argument in piece["arguments"]]
    if first["trigger"] is None:
        ranked = sorted(arguments, key=lambda argument: (argument["score"], -argument["start"]))
        arguments = list({(argument["role"], argument["word"].lower()): argument for argument in ranked}.values())
    return {
        "event_type": first["event_type"],
        "score": max(piece["score"] for piece in pieces),
        "trigger": first["trigger"],
        "arguments": sorted(arguments, key=lambda argument: (argument["start"], argument["end"], argument["role"])),
    }


def _position(event: Event) -> int:
    if event["trigger"]:
        return event["trigger"]["start"]
    return event["arguments"][0]["start"] if event["arguments"] else 0
