"""From annotated documents to what the model trains on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..batches import UNKNOWN, Labels
from ..documents import SYNTAX_LABELS, Argument, Event, Span
from ..passages import GivenRow, Passage, PlacedWindow, TokenizedDocument, given_rows, place_windows
from ..processing_spare import SpareProcessor, long_tensor
from ..segmentation import Ints
from ..tagger import BEGIN, INSIDE, OUTSIDE


@dataclass(frozen=True)
class WordTags:
    """A document's tags, each [words]."""

    entities: Ints
    triggers: Ints
    syntax: Ints

    @classmethod
    def of(cls, source: TokenizedDocument) -> "WordTags":
        document = source.document
        unknown = np.full(len(source.words.forms), UNKNOWN)
        triggers = [event["trigger"] for event in document["events"] if event["trigger"]]
        all_triggers = document.get("events_complete", True) and len(triggers) == len(document["events"])
        syntax = np.zeros_like(unknown) if "syntax" in document else unknown
        for span in document.get("syntax", []):
            syntax[slice(*source.covering(span))] = 1 + SYNTAX_LABELS.index(span["label"])
        return cls(
            bio_tags(source, document["entities"])[0] if "entities" in document else unknown,
            bio_tags(source, triggers)[0] if all_triggers else unknown,
            syntax,
        )


def bio_tags(source: TokenizedDocument, spans: Iterable[Span]) -> tuple[Ints, int]:
    """BIO tags, and how many spans they leave out. Of spans that overlap, the shortest is kept."""
    tags, left_out = np.full(len(source.words.forms), OUTSIDE), 0
    if not len(tags):
        return tags, 0
    for start, end in sorted({source.covering(span) for span in spans}, key=lambda span: (span[1] - span[0], span)):
        if tags[start:end].any():
            left_out += 1
        else:
            tags[start:end] = [BEGIN] + [INSIDE] * (end - start - 1)
    # The CRF reads one sentence at a time, so a span over a sentence break is learnt as two.
    firsts = source.sentence_bounds[:-1]
    tags[firsts] = np.minimum(tags[firsts], BEGIN)
    return tags, left_out


class Labeller:
    """Makes the model's training inputs from passages."""

    def __init__(self, processor: SpareProcessor, sources: Sequence[TokenizedDocument]) -> None:
        self.processor = processor
        self.tags = {source: WordTags.of(source) for source in sources}

    def __call__(self, passages: Sequence[Passage], hidden_share: float, random: np.random.Generator) -> dict[str, Any]:
        places = place_windows(passages)
        rows = [row for row in given_rows(places) if row.trigger] + [*self._untriggered(places, hidden_share, random)]
        arguments = {(index, *target) for index, row in enumerate(rows) for target in self._targets(row)}

        def core(name: str) -> torch.Tensor:
            parts = [getattr(self.tags[p.source], name)[p.window.core_start : p.window.core_end] for p in places]
            return torch.from_numpy(np.concatenate(parts))

        types = torch.from_numpy(np.stack([self._passage_types(passage) for passage in passages]))
        labels = Labels(core("entities"), core("triggers"), core("syntax"), types, long_tensor(sorted(arguments), 4))
        return {**self.processor.collate(places, rows), "labels": labels}

    def _untriggered(
        self, places: Sequence[PlacedWindow], hidden_share: float, random: np.random.Generator
    ) -> Iterator[GivenRow]:
        """A row in every window for each type given without a trigger, and for a share of the other types."""
        nearby: dict[int, set[str]] = {}
        for source, window, passage, _ in places:
            events = source.document["events"]
            nearby.setdefault(passage, set()).update(events[i]["event_type"] for i in source.triggered_in(window))
        for place in places:
            events = place.source.document["events"]
            types = {events[index]["event_type"] for index in place.source.events_by_position[0]}
            types.update(name for name in sorted(nearby[place.passage]) if random.random() < hidden_share)
            yield from (GivenRow(place, name, None) for name in sorted(types))

    def _targets(self, row: GivenRow) -> Iterator[tuple[int, int, int]]:
        """The (column, first word, length) of the gold spans that a row can reach."""
        source, window = row.place.source, row.place.window
        events = source.document["events"]
        if row.trigger:
            arguments: list[Argument] = events[row.event]["arguments"]
        else:
            arguments = [item for e in events if e["event_type"] == row.event_type for item in e["arguments"]]
        for argument in arguments:
            start, end = source.covering(argument)
            column = self.processor.schema.column_ids.get((row.event_type, argument["role"]))
            fits = window.start <= start and end <= min(window.end, start + self.processor.config.max_span_words)
            if column is not None and fits:
                yield column, start - window.start + 1, end - start

    def _passage_types(self, passage: Passage) -> Ints:
        source, type_ids = passage.source, self.processor.schema.type_ids
        events = source.document["events"]
        present = np.full(len(type_ids), 0 if source.document.get("events_complete", True) else UNKNOWN)
        first, last = passage.windows[0].core_start, passage.windows[-1].core_end

        def has_argument_here(event: Event) -> bool:
            return any(first <= source.covering(argument)[0] < last for argument in event["arguments"])

        untriggered = [events[index] for index in source.events_by_position[0]]
        if last - first < len(source.words.forms):
            # Nothing says where in a longer document an event with neither trigger nor arguments is.
            present[[type_ids[event["event_type"]] for event in untriggered if not event["arguments"]]] = UNKNOWN
            untriggered = list(filter(has_argument_here, untriggered))
        triggered = [events[index] for window in passage.windows for index in source.triggered_in(window)]
        present[[type_ids[event["event_type"]] for event in triggered + untriggered]] = 1
        return present
