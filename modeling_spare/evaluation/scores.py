"""Precision, recall, F1 and calibration error from outcomes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .outcomes import Outcome

MEASURE_NAMES = {
    "event_type": "Event types",
    "trigger_i": "Trigger-I",
    "trigger_c": "Trigger-C",
    "arg_i": "Arg-I",
    "arg_c": "Arg-C",
}
MEASURES = tuple(MEASURE_NAMES)
BOOTSTRAP_SAMPLES = 1000
BINS = 10
Floats = NDArray[np.float64]
Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Counts":
        return sum((cls(int(o.predicted and o.gold), int(o.predicted), int(o.gold)) for o in outcomes), cls())

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(1, self.predicted + self.gold)

    def to_dict(self) -> dict[str, Any]:
        return {
            "precision": self.correct / max(1, self.predicted),
            "recall": self.correct / max(1, self.gold),
            "f1": self.f1,
            "support": self.gold,
            "predicted": self.predicted,
        }


class Bin(NamedTuple):
    score: float
    accuracy: float
    size: int


def counts_by(outcomes: Iterable[Outcome], label: Callable[[Outcome], Label]) -> dict[Label, Counts]:
    groups: dict[Label, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[label(outcome)].append(outcome)
    return {name: Counts.of(group) for name, group in groups.items()}


def summarize(documents: Sequence[Sequence[Outcome]], measures: Sequence[str] = MEASURES) -> dict[str, Any]:
    """Micro scores for each measure that has outcomes, with a 95% interval, and by type and role."""
    report = {}
    for measure in measures:
        per_document = [[outcome for outcome in document if outcome.measure == measure] for document in documents]
        outcomes = [outcome for document in per_document for outcome in document]
        if not outcomes:
            continue
        scores = {**Counts.of(outcomes).to_dict(), "interval": f1_interval([Counts.of(d) for d in per_document])}
        if measure in ("event_type", "trigger_c", "arg_c"):
            scores["by_type"] = _table(counts_by(outcomes, lambda outcome: outcome.event["event_type"]))
        if measure in ("trigger_c", "arg_c") and (bins := reliability(outcomes)):
            scores["calibration_error"] = calibration_error(bins)
        if measure == "arg_c":
            scores["by_role"] = _table(counts_by(outcomes, lambda o: o.argument["role"] if o.argument else ""))
        report[measure] = scores
    return report


def f1_interval(documents: Sequence[Counts], baseline: Sequence[Counts] = ()) -> list[float]:
    """The central 95% of F1 over documents drawn with replacement, less a `baseline`'s F1 on the same draws."""
    return np.quantile(_resampled_f1(documents) - (_resampled_f1(baseline) if baseline else 0), [0.025, 0.975]).tolist()


def _resampled_f1(documents: Sequence[Counts]) -> Floats:
    """The seed is fixed, so equally long lists get the same draws, which pairs a model with its baseline."""
    counts = np.array([(2 * one.correct, one.predicted + one.gold) for one in documents])
    random = np.random.default_rng(0)
    totals = np.array([counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(BOOTSTRAP_SAMPLES)])
    return totals[:, 0] / totals[:, 1].clip(min=1)


def reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    """The predictions in bins of equal width by score, without the empty ones."""
    scores, right = scored_predictions(outcomes)
    index = (scores * BINS).astype(int).clip(max=BINS - 1)
    members = [index == number for number in np.unique(index)]
    return [Bin(float(scores[one].mean()), float(right[one].mean()), int(one.sum())) for one in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The mean gap between a prediction's score and its bin's accuracy."""
    return sum(abs(one.score - one.accuracy) * one.size for one in bins) / max(1, sum(one.size for one in bins))


def scored_predictions(outcomes: Sequence[Outcome]) -> tuple[Floats, Floats]:
    pairs = [(outcome.score, outcome.gold) for outcome in outcomes if outcome.score is not None]
    scores, right = np.array(pairs, dtype=np.float64).reshape(-1, 2).T
    return scores, right


def _table(counts: dict[str, Counts]) -> dict[str, Any]:
    return {name: counts[name].to_dict() for name in sorted(counts)}
