"""`SpareTrainer`: transformers' Trainer, fed by documents and scored through the pipeline."""

import logging
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from safetensors.torch import load_file, save_file
from transformers import Trainer, set_seed

from ..documents import Document
from ..evaluation.protocols import DEFAULT_PROTOCOLS, report, run_protocol
from ..modeling_spare import SpareForEventArgumentExtraction
from ..pipeline_spare import EventExtractionPipeline
from ..processing_spare import SpareProcessor
from ..publishing import require_login
from .arguments import SpareTrainingArguments
from .audit import audit
from .data import TrainingBatches
from .lora import add_lora, has_lora, hold_frozen_in_bf16, trained_weights
from .preparation import parse_annotated

logger = logging.getLogger(__name__)
TRAINED_FILE = "trained.safetensors"
CROSS_ATTENTION_RATE = 1.5
RECORDED_SETTINGS = ("num_train_epochs", "learning_rate", "weight_decay", "lora_rank", "batch_tokens", "bf16", "seed")


class SpareTrainer(Trainer):
    """Trains on documents: a list of dicts or a `datasets.Dataset`.

    `evaluate` reports each F1 and `eval_score`, the mean of Arg-C with triggers given and end to end. `save_model`
    writes a complete checkpoint. The `checkpoint-*` folders hold only what the run has changed, to resume from.
    """

    args: SpareTrainingArguments
    model: SpareForEventArgumentExtraction

    def __init__(
        self,
        model: SpareForEventArgumentExtraction,
        args: SpareTrainingArguments,
        train_dataset: Iterable[Any],
        eval_dataset: Iterable[Any] | None = None,
        **kwargs: Any,
    ) -> None:
        processor = SpareProcessor(model.config, model.tokenizer)
        documents = parse_annotated(train_dataset, "training data")
        sources = [processor.tokenize(document) for document in documents]
        self.audit = audit(sources, processor)
        if args.should_log:
            logger.info("%s", self.audit)
        model.config.detects = _detectable(documents) if model.config.use_event_types else "nothing"
        model.config.knows_syntax = model.config.use_role_attention and any("syntax" in d for d in documents)
        self._history = model.config.training_history or []
        set_seed(args.seed)
        if args.lora_rank and not has_lora(model):
            add_lora(model, args.lora_rank)
        if args.bf16:
            hold_frozen_in_bf16(model)
        dev: Any = None if eval_dataset is None else parse_annotated(eval_dataset, "dev data")
        super().__init__(model, args, itemgetter(0), TrainingBatches(sources, processor, args), dev, **kwargs)

    def train(self, *args: Any, **kwargs: Any) -> Any:
        settings = {name: getattr(self.args, name) for name in RECORDED_SETTINGS}
        if self.args.max_steps > 0:
            settings = {"max_steps": self.args.max_steps, **settings, "num_train_epochs": None}
        counts = {"data": self.args.data_name, "documents": self.audit.documents, "events": self.audit.events}
        stage = {**counts, "settings": {name: value for name, value in settings.items() if value is not None}}
        self.model.config.training_history, self.model.config.measured_scores = [*self._history, stage], None
        return super().train(*args, **kwargs)

    def pipeline(self) -> EventExtractionPipeline:
        """A pipeline over the weights as they are now."""
        precision = "bf16" if self.args.bf16 else "fp32"
        return EventExtractionPipeline(self.model.merged(), device=self.args.device, precision=precision)

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: list[str] | None = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Each process predicts its own share of the documents, so each is scored once."""
        documents: Any = self.eval_dataset if eval_dataset is None else parse_annotated(eval_dataset, "dev data")
        share, extract = documents[self.args.process_index :: self.args.world_size], self.pipeline()
        scores = report({name: gather_object(run_protocol(extract, share, name)) for name in DEFAULT_PROTOCOLS})
        f1 = {f"{name}_{measure}": value["f1"] for name in scores for measure, value in scores[name].items()}
        deciding = [f1[key] for key in f1 if key.endswith("arg_c")] or list(f1.values()) or [0.0]
        f1["score"] = sum(deciding) / len(deciding)
        metrics = {f"{metric_key_prefix}_{key}": value for key, value in f1.items()}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            groups: dict[tuple[float, float], list[torch.Tensor]] = {}
            for name, parameter in self.model.named_parameters():
                if parameter.requires_grad:
                    decay = (self.args.weight_decay or 0.0) if parameter.dim() > 1 else 0.0
                    groups.setdefault((self._rate(name), decay), []).append(parameter)
            optimizer, options = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            settings = [{"params": group, "lr": lr, "weight_decay": decay} for (lr, decay), group in groups.items()]
            self.optimizer = optimizer(settings, **options)
        return self.optimizer

    def _rate(self, name: str) -> float:
        if name.startswith("decoder.cross_attention."):
            return self.args.learning_rate * CROSS_ATTENTION_RATE
        return self.args.learning_rate if name.startswith("encoder.") else self.args.head_learning_rate

    def floating_point_ops(self, inputs: Any) -> int:
        return 0

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        if not self.args.should_save:
            return
        folder = Path(output_dir or str(self.args.output_dir))
        if _internal_call and folder.name.startswith("checkpoint-"):
            folder.mkdir(parents=True, exist_ok=True)
            save_file(trained_weights(self.model), folder / TRAINED_FILE)
        else:
            self.model.save_pretrained(folder)
            if self.args.push_to_hub and not _internal_call:
                self.push_to_hub()

    save_pretrained = save_model

    def push_to_hub(self, commit_message: str | None = None, **options: Any) -> Any:  # type: ignore[override]
        """Publish the model alone, as its own `push_to_hub` does. The output folder's files are never uploaded."""
        args = self.args
        defaults = {"private": args.hub_private_repo, "token": args.hub_token, "revision": args.hub_revision}
        repo_id = options.pop("repo_id", None) or args.hub_model_id or Path(str(args.output_dir)).resolve().name
        if self.is_world_process_zero():
            return self.model.push_to_hub(repo_id, commit_message=commit_message, **{**defaults, **options})

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        """The repository is made when there is a model to put in it."""
        require_login(token or self.args.hub_token)

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """Checkpoints hold the optimiser's state and are no whole model, so they stay on this machine."""

    def _finish_current_push(self) -> None:
        """Pushes never run in the background."""

    def _save_rng_state(self, output_dir: str) -> None:
        """The file that marks a checkpoint as whole is written next, so every process's part must be there first."""
        super()._save_rng_state(output_dir)
        self.accelerator.wait_for_everyone()

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        """Of checkpoints that tie, as they often do on a small dev set, the later is the better."""
        if self.state.best_metric is not None and metrics.get("eval_score") == self.state.best_metric:
            self.state.best_metric = None
        return super()._determine_best_metric(metrics, trial)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        saved = load_file(Path(resume_from_checkpoint) / TRAINED_FILE)
        for name, target in trained_weights(self.model).items():
            target.copy_(saved[name])

    def _load_best_model(self) -> None:
        self.accelerator.wait_for_everyone()
        self._load_from_checkpoint(str(self.state.best_model_checkpoint))


def _detectable(documents: list[Document]) -> str:
    complete = [d["events"] for d in documents if d.get("events_complete", True) and d["events"]]
    if any(all(event["trigger"] for event in events) for events in complete):
        return "triggers"
    return "types" if complete else "nothing"
