"""Makes scores read as probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ..configuration_spare import CALIBRATED_FIELDS, SpareConfig
from ..documents import Document
from ..pipeline_spare import EventExtractionPipeline
from .outcomes import Outcome
from .protocols import card_scores, evaluate_model, outcomes_of, run_protocol
from .scores import Floats, scored_predictions

LOWEST_SCORE = 0.05


def calibrate(extract: EventExtractionPipeline, dev: Sequence[Document], also: SpareConfig | None = None) -> None:
    """Fit the model's calibration and thresholds to dev, and store them in its config and in `also`."""
    config = extract.model.config
    config.event_calibration = config.argument_calibration = (1.0, 0.0)
    given = run_protocol(extract, dev, "triggers_given", argument_threshold=LOWEST_SCORE)
    if fitted := _fit(outcomes_of(given, "arg_c")):
        config.argument_calibration, config.argument_threshold = fitted
    detected = run_protocol(extract, dev, "end_to_end", threshold=LOWEST_SCORE)
    if fitted := _fit(outcomes_of(detected, "trigger_c") or outcomes_of(detected, "event_type")):
        config.event_calibration, config.event_threshold = fitted
    for name in CALIBRATED_FIELDS if also else ():
        setattr(also, name, getattr(config, name))


def calibrate_and_score(
    extract: EventExtractionPipeline, dev: Sequence[Document], config: SpareConfig, data_name: str
) -> dict[str, Any]:
    """Store the calibration and the dev scores in `config`, the one that will be saved, and return the scores."""
    calibrate(extract, dev, config)
    scores = evaluate_model(extract, dev)
    config.measured_scores = card_scores(scores, data_name, "dev")
    return scores


def _fit(outcomes: Sequence[Outcome]) -> tuple[tuple[float, float], float] | None:
    """The slope and intercept, and the threshold. None if nothing was predicted right."""
    scores, right = scored_predictions(outcomes)
    if not right.any():
        return None
    logits = logit(scores.clip(5e-5, 1 - 5e-5))

    def loss(line: Floats) -> float:
        fitted = line[0] * logits + line[1]
        # The pull towards the identity matters only for a handful of predictions.
        return float((np.logaddexp(0, fitted) - right * fitted).sum() + (line[0] - 1) ** 2 + line[1] ** 2)

    slope, intercept = minimize(loss, np.array([1.0, 0.0]), bounds=[(0.05, 5), (-5, 5)]).x
    # For true probabilities the best threshold is half the best F1, which varies far less than dev's own peak.
    hits = right[np.argsort(-scores)].cumsum()
    best_f1 = (2 * hits / (np.arange(1, len(hits) + 1) + sum(outcome.gold for outcome in outcomes))).max()
    threshold = max(best_f1 / 2, expit(slope * logit(LOWEST_SCORE) + intercept))
    return (round(float(slope), 4), round(float(intercept), 4)), round(float(threshold), 3)
