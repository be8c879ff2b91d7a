"""Counts the training examples, and the gold that the model cannot express, by cause."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..documents import Event, Span
from ..passages import TokenizedDocument
from ..processing_spare import SpareProcessor
from ..segmentation import Window
from .labels import bio_tags


@dataclass(frozen=True)
class Audit:
    documents: int
    events: int
    arguments: int
    faults: Counter[str]

    def __str__(self) -> str:
        lines = [f"Training on {self.documents:,} documents, {self.events:,} events, {self.arguments:,} arguments."]
        return "\n".join(lines + [f"{count:>7,} {cause}" for cause, count in self.faults.most_common()])


def audit(sources: Sequence[TokenizedDocument], processor: SpareProcessor) -> Audit:
    faults: Counter[str] = Counter()
    for source in sources:
        processor.parse(source.document, "training data")
        faults += _document_faults(source, processor)
    events = [event for source in sources for event in source.document["events"]]
    return Audit(len(sources), len(events), sum(len(event["arguments"]) for event in events), faults)


def _document_faults(source: TokenizedDocument, processor: SpareProcessor) -> Counter[str]:
    if not source.words.forms:
        return Counter(["documents have no words (not used)"])
    events = source.document["events"]
    triggers = [event["trigger"] for event in events if event["trigger"]]
    distinct = {source.covering(trigger) for trigger in triggers}
    faults = Counter(
        {
            "events share a trigger (their arguments are learnt; one event is detected)": len(triggers) - len(distinct),
            "triggers overlap a shorter one (not learnt by the detector)": bio_tags(source, triggers)[1],
            "entities overlap a shorter one (not learnt)": bio_tags(source, source.document.get("entities", []))[1],
            "triggers begin or end inside a word (learnt as whole words)": sum(
                _is_partial(source, t) for t in triggers
            ),
        }
    )
    windows = [window for passage in processor.split(source) for window in passage.windows]
    window_of = {index: window for window in windows for index in source.triggered_in(window)}
    for index, event in enumerate(events):
        faults.update(_argument_faults(source, event, window_of.get(index), processor))
    return faults


def _argument_faults(
    source: TokenizedDocument, event: Event, window: Window | None, processor: SpareProcessor
) -> Iterator[str]:
    limit = processor.config.max_span_words
    spans = [(argument["role"], *source.covering(argument)) for argument in event["arguments"]]
    for argument, (role, start, end) in zip(event["arguments"], spans, strict=True):
        if (event["event_type"], role) not in processor.schema.column_ids:
            yield "arguments have a role that the schema lacks (not learnt)"
        elif end - start > limit:
            yield f"arguments are longer than max_span_words, {limit} (not learnt)"
        elif window is not None and (start < window.start or end > window.end):
            yield "arguments lie outside their trigger's window (learnt when a shifted window holds them)"
        elif any(other[0] == role and other[1:] < (start, end) and other[2] > start for other in spans):
            yield "arguments overlap another in the same role (only one of them is predicted)"
        elif _is_partial(source, argument):
            yield "arguments begin or end inside a word (learnt as whole words)"


def _is_partial(source: TokenizedDocument, span: Span) -> bool:
    whole = source.span(*source.covering(span))
    return whole["start"] < span["start"] or whole["end"] > span["end"]
