"""How long a run lasts, and when it scores dev and saves."""

import logging
import math
import time
from typing import Any

from transformers import TrainerCallback, TrainerControl, TrainerState

from .trainer import SpareTrainer

logger = logging.getLogger(__name__)
MOST_STEPS_UNSAVED = 500
MOST_EVALUATIONS = 10
PATIENCE = 4
# With fewer events and arguments in dev, an F1 is uncertain by more than late checkpoints differ, and chance often
# favours one that has barely trained.
FEWEST_TO_CHOOSE = 200


def plan(trainer: SpareTrainer, choose_epochs: bool) -> None:
    """Score and save about once an epoch. If dev can tell, stop when that stops paying, and end with the best."""
    args = trainer.args
    steps = math.ceil(len(trainer.get_train_dataloader()) / args.gradient_accumulation_steps)
    if choose_epochs:
        # A small corpus needs more passes, but not as many steps: 30 epochs of 6 steps, or 5 of 225.
        args.num_train_epochs = min(30, max(3, round(75 / math.sqrt(steps))))
    epochs = args.max_steps / steps if args.max_steps > 0 else args.num_train_epochs
    interval = steps * math.ceil(epochs / MOST_EVALUATIONS)
    args.save_steps = args.eval_steps = math.ceil(interval / math.ceil(interval / MOST_STEPS_UNSAVED))
    trainer.add_callback(TimeEstimate())
    dev: Any = trainer.eval_dataset
    if dev is None:
        return
    args.eval_strategy = args.save_strategy
    if sum(1 + len(event["arguments"]) for document in dev for event in document["events"]) >= FEWEST_TO_CHOOSE:
        args.metric_for_best_model, args.greater_is_better, args.load_best_model_at_end = "score", True, True
        trainer.add_callback(EarlyStop())
    elif args.should_log:
        logger.info("Dev is too small to choose a checkpoint, so the last one is kept. Dev still sets the thresholds.")


class EarlyStop(TrainerCallback):
    """Stops after `PATIENCE` evaluations without a new best. It keeps no state, so a resumed run stops alike."""

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        # While the score is 0 the model has not begun to find anything, and there is no best to keep.
        best = state.best_global_step if state.best_metric else None
        if best and PATIENCE * args.eval_steps < state.global_step - best and state.global_step < state.max_steps:
            control.should_training_stop = True
            if args.should_log:
                logger.info("Stopping early: dev has not improved since step %s.", best)


class TimeEstimate(TrainerCallback):
    """Says how long the run will take, from its steps 4 to 10."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        if len(self.times) < 10:
            self.times.append(time.monotonic())
            if len(self.times) == 10 and args.should_log:
                left = state.max_steps - state.global_step
                minutes = math.ceil(left * (self.times[-1] - self.times[2]) / 7 / 60)
                logger.info("%s steps to go: about %s min, plus scoring dev.", f"{left:,}", minutes)
