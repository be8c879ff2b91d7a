"""Arg-C by the properties that the paper's figures 5 to 7 plot."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable

from ..documents import Document
from ..segmentation import Words, split_words
from .outcomes import Outcome
from .protocols import Compared
from .scores import Counts


def _events_in_text(document: Document, words: Words, outcome: Outcome) -> int:
    return len(document["events"])


def _arguments_of_event(document: Document, words: Words, outcome: Outcome) -> int:
    """By the gold event, also for a wrong prediction. An event that is not in the gold has none."""
    key = outcome.event["event_type"], outcome.event["trigger"]
    return next((len(e["arguments"]) for e in document["events"] if (e["event_type"], e["trigger"]) == key), 0)


def _distance(document: Document, words: Words, outcome: Outcome) -> int | None:
    trigger, argument = outcome.event["trigger"], outcome.argument
    if trigger is None or argument is None:
        return None
    return words.covering(argument["start"], argument["end"])[0] - words.covering(trigger["start"], trigger["end"])[0]


# Each breakdown's value for an outcome, and the lowest value of each group after the first.
BREAKDOWNS: dict[str, tuple[Callable[[Document, Words, Outcome], int | None], tuple[int, ...]]] = {
    "Events in the text": (_events_in_text, (2, 3, 6, 11, 21)),
    "Arguments of the event": (_arguments_of_event, (2, 3, 4)),
    "Words from the trigger to the argument": (_distance, (-20, -10, -4, 0, 5, 11, 21)),
}


def break_down(compared: Compared, name: str) -> dict[str, Counts]:
    """Arg-C counts for each group that has any, in order."""
    value_of, bounds = BREAKDOWNS[name]
    groups: dict[int, list[Outcome]] = defaultdict(list)
    for document, outcomes in compared:
        words = split_words(document["text"])
        for outcome in outcomes:
            if outcome.measure == "arg_c" and (value := value_of(document, words, outcome)) is not None:
                groups[bisect_right(bounds, value)].append(outcome)
    return {_label(bounds, group): Counts.of(groups[group]) for group in sorted(groups)}


def _label(bounds: tuple[int, ...], group: int) -> str:
    if group == 0:
        return f"≤ {bounds[0] - 1}"
    if group == len(bounds):
        return f"≥ {bounds[-1]}"
    low, high = bounds[group - 1], bounds[group] - 1
    return str(low) if low == high else f"{low} to {high}"
