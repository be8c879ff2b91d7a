"""A whole training run, from documents to a saved model. `spare train` calls this."""

import hashlib
import json
import logging
import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import set_seed

from ..configuration_spare import SpareConfig, read_config
from ..documents import InputError, parse_document
from ..evaluation import calibrate, evaluate_model
from ..evaluation.protocols import card_scores, require_events
from ..pipeline_spare import DEFAULT_MODEL, EventExtractionPipeline, load_pipeline
from ..schema import Schema
from .arguments import SpareTrainingArguments
from .lora import save_adapter
from .overlap import without_shared_text
from .start import DEFAULT_ENCODER, start_model
from .syntax import add_syntax
from .trainer import SpareTrainer

logger = logging.getLogger(__name__)
WORK_FOLDER = "unfinished"
MOST_STEPS_UNSAVED = 500


def train(
    documents: Sequence[Any],
    output: str | Path,
    dev: Sequence[Any] = (),
    *,
    model: str | Path = DEFAULT_ENCODER,
    schema: Schema | None = None,
    held_out: Sequence[Any] = (),
    as_adapter: bool = False,
    config: dict[str, Any] | None = None,
    **arguments: Any,
) -> dict[str, Any]:
    """Train a model and save it in `output`. The same call resumes an interrupted run. Returns the dev scores.

    Args:
        documents: The training documents.
        output: A new or empty folder.
        dev: Documents that choose the best checkpoint, and calibrate scores and thresholds.
        model: What to start from: a RoBERTa or BERT encoder, or a SPARE checkpoint.
        schema: By default, the types and roles of the training documents.
        held_out: Further documents, such as a test set, whose text must not be trained on. Dev's never is.
        as_adapter: Save only the LoRA adapter and the heads, over the encoder's name.
        config: Fields of `SpareConfig`.
        arguments: Fields of `SpareTrainingArguments`.
    """
    output = Path(output)
    documents, dev, held_out = (
        [parse_document(item, f"{name}, item {index}", str(index)) for index, item in enumerate(items)]
        for name, items in (("training data", documents), ("dev data", dev), ("held-out data", held_out))
    )
    require_events([*documents, *dev])
    schema = schema or Schema.infer(documents)
    config = config or {}
    run = _fingerprint([documents, dev, held_out, str(model), schema.to_dict(), as_adapter, config, arguments])
    work = output / WORK_FOLDER
    _require_own_folder(output, work / f"run-{run}")
    args = SpareTrainingArguments(output_dir=str(work / f"run-{run}"), **arguments)

    documents, shared = without_shared_text(documents, [*dev, *held_out])
    if shared and not documents:
        raise InputError("All the training text is also in the dev or held-out documents. Keep them separate.")
    if shared and args.should_log:
        logger.info("Left out %s training words that are also in the dev or held-out documents.", f"{shared:,}")
    set_seed(args.seed)
    start = start_model(model, schema, args.lora_rank, **config)
    if as_adapter and start.base is None:
        raise InputError("An adapter can be saved only from a LoRA run that starts from an encoder or an adapter.")
    if start.model.config.use_role_attention and any("syntax" not in document for document in documents):
        documents = add_syntax(documents, _syntax_teacher(str(model), args))

    trainer = SpareTrainer(start.model, args, documents, dev or None)
    _plan_checkpoints(trainer)
    trainer.train(resume_from_checkpoint=_last_checkpoint(Path(str(args.output_dir))))
    scores: dict[str, Any] = {}
    if dev:
        extract = trainer.pipeline()
        calibrate(extract, dev)
        for name in ("event_calibration", "event_threshold", "argument_calibration", "argument_threshold"):
            setattr(start.model.config, name, getattr(extract.model.config, name))
        scores = evaluate_model(extract, dev)
        start.model.config.measured_scores = card_scores(scores, args.data_name, "dev")
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        finished = Path(str(args.output_dir)) / "model"
        if start.base is not None and as_adapter:
            save_adapter(start.model, finished, start.base)
        else:
            start.model.save_pretrained(finished)
        # The config goes last, so the folder never opens as a model before it is whole.
        for file in sorted(finished.iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(output / file.name)
        shutil.rmtree(work)
        logger.info("Saved the model in %s.", output)
        if args.push_to_hub:
            logger.info("Pushed %s", trainer.push_to_hub(repo_id=args.hub_model_id or output.resolve().name))
    return scores


def _fingerprint(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _require_own_folder(output: Path, run_folder: Path) -> None:
    if run_folder.is_dir() or not output.exists():
        return
    if output.is_file():
        raise InputError(f"{output} is a file. Give a new folder for the model.")
    if any(run_folder.parent.glob("run-*")):
        raise InputError(
            f"{output} holds an unfinished run with other data or settings. Repeat that run's command to resume it, "
            "or give a new folder."
        )
    if any(path != run_folder.parent for path in output.iterdir()):
        raise InputError(f"{output} is not empty, and nothing in it is overwritten. Give a new folder.")


def _syntax_teacher(source: str, args: SpareTrainingArguments) -> EventExtractionPipeline:
    config = read_config(source)
    teacher = source if isinstance(config, SpareConfig) and config.knows_syntax else DEFAULT_MODEL
    if args.should_log:
        logger.info("Tagging predicates, subjects and objects for role attention.")
    return load_pipeline(teacher, device=args.device, precision="bf16" if args.bf16 else "fp32")


def _plan_checkpoints(trainer: SpareTrainer) -> None:
    """Score and save after each epoch, or more often if epochs are long, and end with the best checkpoint."""
    args = trainer.args
    steps = math.ceil(len(trainer.get_train_dataloader()) / args.gradient_accumulation_steps)
    args.save_steps = args.eval_steps = math.ceil(steps / math.ceil(steps / MOST_STEPS_UNSAVED))
    if trainer.eval_dataset is not None:
        args.eval_strategy = args.save_strategy
        args.metric_for_best_model, args.greater_is_better, args.load_best_model_at_end = "score", True, True


def _last_checkpoint(folder: Path) -> str | None:
    """The newest whole checkpoint. The trainer's state is written last, so it marks one as whole."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1])):
        try:
            json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        logger.info("Resuming from %s.", checkpoint)
        return str(checkpoint)
    return None
