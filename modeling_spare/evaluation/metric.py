"""The scorer as an `evaluate` metric: `EventMetric()`, or `evaluate.load` with this file's path."""

from typing import Any

import datasets
import evaluate

# Absolute, because `evaluate.load` runs a copy of this file from its own cache.
from modeling_spare.documents import Event
from modeling_spare.evaluation.outcomes import compare
from modeling_spare.evaluation.scores import summarize
from modeling_spare.formats.features import EVENTS


class EventMetric(evaluate.Metric):
    """Trigger and argument scores. `predictions` and `references` each hold one list of events per document."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": EVENTS, "references": EVENTS})
        return evaluate.MetricInfo(description=str(self.__doc__), citation="", features=features)

    def _enforce_nested_string_type(self, schema: Any, obj: Any) -> None:
        """Skip a check that fails on an event without a trigger. Arrow checks the types."""

    def _compute(self, predictions: list[list[Event]], references: list[list[Event]]) -> dict[str, Any]:
        return summarize([compare(ours, gold) for ours, gold in zip(predictions, references, strict=True)])
