"""Matches predicted events with gold ones, as published work does: exact spans, event by event."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..documents import Argument, Event


class Outcome(NamedTuple):
    """One item that was predicted, gold, or both."""

    measure: str
    predicted: bool
    gold: bool
    event: Event
    argument: Argument | None = None
    score: float | None = None


def compare(predicted: Sequence[Event], gold: Sequence[Event]) -> list[Outcome]:
    """The outcomes of one document under every measure.

    An argument is right only under the right trigger and type. Where either side has no triggers, the events of a
    type count as one, and arguments are compared by their words, since no trigger says which mention is meant.
    """
    outcomes = [*_match("event_type", _best_by_type(predicted), _best_by_type(gold))]
    placed = all(event["trigger"] for event in (*predicted, *gold))
    if placed:
        outcomes += _match("trigger_i", _triggers(predicted, typed=False), _triggers(gold, typed=False))
        outcomes += _match("trigger_c", _triggers(predicted, typed=True), _triggers(gold, typed=True))
    else:
        predicted, gold = one_event_per_type(predicted), one_event_per_type(gold)
    ours, theirs = _numbered(predicted), _numbered(gold)
    for measure, with_role in (("arg_i", False), ("arg_c", True)):
        found, wanted = _arguments(ours, with_role, placed), _arguments(theirs, with_role, placed)
        outcomes += _match(measure, found, wanted, keep_repeated_gold=with_role and placed)
    return outcomes


def one_event_per_type(events: Sequence[Event]) -> list[Event]:
    """The events without their triggers, merged by type."""
    arguments: dict[str, list[Argument]] = defaultdict(list)
    for event in events:
        arguments[event["event_type"]] += event["arguments"]
    return [{"event_type": name, "trigger": None, "arguments": found} for name, found in arguments.items()]


_Item = tuple[Hashable, Event, Argument | None]


def _match(
    measure: str, predicted: Iterable[_Item], gold: Iterable[_Item], keep_repeated_gold: bool = False
) -> Iterator[Outcome]:
    unmatched = {key: (event, argument) for key, event, argument in predicted}
    seen = set()
    for key, event, argument in gold:
        if key not in seen or keep_repeated_gold:
            found = unmatched.pop(key, None)
            yield Outcome(measure, found is not None, True, event, argument, found and _score(*found))
        seen.add(key)
    for event, argument in unmatched.values():
        yield Outcome(measure, True, False, event, argument, _score(event, argument))


def _score(event: Event, argument: Argument | None) -> float | None:
    """The probability that the item is right. An argument's own score is conditional on its event."""
    of_event = event.get("score")
    if argument is None:
        return of_event
    own = argument.get("score")
    return own if own is None or of_event is None else own * of_event


def _trigger_key(event: Event) -> tuple[int, int] | None:
    trigger = event["trigger"]
    return None if trigger is None else (trigger["start"], trigger["end"])


def _best_by_type(events: Sequence[Event]) -> list[_Item]:
    return [(event["event_type"], event, None) for event in sorted(events, key=lambda event: event.get("score") or 0)]


def _triggers(events: Sequence[Event], typed: bool) -> list[_Item]:
    return [((_trigger_key(event), typed and event["event_type"]), event, None) for event in events]


def _numbered(events: Sequence[Event]) -> dict[Hashable, Event]:
    """Events by trigger and type. Those that share both are paired in their order."""
    counts: Counter[Hashable] = Counter()
    numbered: dict[Hashable, Event] = {}
    for event in events:
        key = (_trigger_key(event), event["event_type"])
        counts[key] += 1
        numbered[key, counts[key]] = event
    return numbered


def _arguments(events: dict[Hashable, Event], with_role: bool, by_offsets: bool) -> Iterator[_Item]:
    for key, event in events.items():
        for argument in event["arguments"]:
            filler = (argument["start"], argument["end"]) if by_offsets else argument["word"].lower()
            yield (key, filler, with_role and argument["role"]), event, argument
