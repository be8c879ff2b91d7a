"""Scoring models and predictions. The `evaluate` metric is in `.metric`, which is slow to import."""

from .calibration import calibrate
from .protocols import PROTOCOLS, evaluate_model, score_predictions

__all__ = ["PROTOCOLS", "calibrate", "evaluate_model", "score_predictions"]
