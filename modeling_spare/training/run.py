"""A whole training run, from documents to a saved model. `spare train` and `spare check` call this."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from transformers import set_seed

from ..bundled import DEFAULT_MODEL
from ..configuration_spare import SpareConfig, read_config
from ..documents import InputError
from ..evaluation.calibration import calibrate_and_score
from ..pipeline_spare import EventExtractionPipeline, load_pipeline
from ..processing_spare import SpareProcessor
from ..schema import Schema
from .arguments import SpareTrainingArguments
from .audit import audit
from .folder import RunFolder
from .lora import save_adapter
from .preparation import Prepared, prepare
from .schedule import plan
from .start import Start, start_model
from .syntax import add_syntax
from .trainer import SpareTrainer

logger = logging.getLogger(__name__)


def train(
    documents: Iterable[Any],
    output: str | Path,
    dev: Iterable[Any] | None = None,
    *,
    model: str | Path = DEFAULT_MODEL,
    schema: Schema | None = None,
    held_out: Iterable[Any] = (),
    as_adapter: bool = False,
    config: dict[str, Any] | None = None,
    **arguments: Any,
) -> dict[str, Any]:
    """Train a model and save it in `output`. The same call resumes an interrupted run. Returns the dev scores.

    Args:
        documents: The training documents: dicts, or a `datasets.Dataset`.
        output: A new or empty folder.
        dev: Documents that choose the best checkpoint, and calibrate scores and thresholds. By default some
            training documents are set aside. With an empty or very small list, the last checkpoint is kept.
        model: What to start from: a SPARE checkpoint, or a RoBERTa or BERT encoder.
        schema: By default, the types and roles of the training documents.
        held_out: Further documents, such as a test set, whose text must not be trained on. Dev's never is.
        as_adapter: Save only the LoRA adapter and the heads, over the encoder's name.
        config: Fields of `SpareConfig`. By default `max_span_words` follows the data.
        arguments: Fields of `SpareTrainingArguments`. By default `num_train_epochs` follows the data's size.
    """
    data = prepare(documents, dev, held_out, schema, arguments.get("seed", SpareTrainingArguments.seed))
    settings = [data.documents, data.dev, str(model), data.schema.to_dict(), as_adapter, config, arguments]
    folder = RunFolder(Path(output), settings)
    args = SpareTrainingArguments(output_dir=str(folder.work), **arguments)
    set_seed(args.seed)
    start, notes = _start(data, model, args.lora_rank, config)
    for note in notes if args.should_log else []:
        logger.info("%s", note)
    if as_adapter and start.base is None:
        raise InputError("An adapter can be saved only from a LoRA run that starts from an encoder or an adapter.")
    documents = data.documents
    if start.model.config.use_role_attention and any("syntax" not in document for document in documents):
        documents = add_syntax(documents, _syntax_teacher(str(model), args))

    trainer = SpareTrainer(start.model, args, documents, data.dev or None)
    plan(trainer, choose_epochs="num_train_epochs" not in arguments)
    trainer.train(resume_from_checkpoint=folder.last_checkpoint())
    trainer.accelerator.wait_for_everyone()
    if not args.should_save:
        return {}
    scores = calibrate_and_score(trainer.pipeline(), data.dev, trainer.model.config, args.data_name) if data.dev else {}
    base = start.base if as_adapter else None
    folder.finish(lambda path: save_adapter(start.model, path, base) if base else start.model.save_pretrained(path))
    logger.info("Saved the model in %s.", output)
    if args.push_to_hub:
        logger.info("Pushed %s", trainer.push_to_hub(repo_id=args.hub_model_id or Path(output).resolve().name))
    return scores


def check(
    documents: Iterable[Any],
    dev: Iterable[Any] | None = None,
    *,
    model: str | Path = DEFAULT_MODEL,
    schema: Schema | None = None,
    held_out: Iterable[Any] = (),
) -> list[str]:
    """What `train` would report about the same arguments before its first step."""
    data = prepare(documents, dev, held_out, schema, SpareTrainingArguments.seed)
    (started, _), notes = _start(data, model, 0, None)
    processor = SpareProcessor(started.config, started.tokenizer)
    return [*notes, str(audit([processor.tokenize(document) for document in data.documents], processor))]


def _start(data: Prepared, source: str | Path, rank: int, config: dict[str, Any] | None) -> tuple[Start, list[str]]:
    start = start_model(source, data.schema, rank, **{"max_span_words": data.max_span_words, **(config or {})})
    notes = [*data.notes, f"Arguments may have up to {start.model.config.max_span_words} words."]
    if isinstance(earlier := read_config(source), SpareConfig):
        old = Schema.from_dict(earlier.schema).type_ids.keys()
        if dropped := old - data.schema.type_ids.keys():
            notes.append(
                f"The new model will find only the new schema's event types ({len(data.schema.event_types)}), and not "
                f"the starting model's other {len(dropped)}. The starting model itself is not changed."
            )
    return start, notes


def _syntax_teacher(source: str, args: SpareTrainingArguments) -> EventExtractionPipeline:
    config = read_config(source)
    teacher = source if isinstance(config, SpareConfig) and config.knows_syntax else DEFAULT_MODEL
    if args.should_log:
        logger.info("Tagging predicates, subjects and objects for role attention.")
    return load_pipeline(teacher, device=args.device, precision="bf16" if args.bf16 else "fp32")
