"""`pipeline("event-extraction")`: the one inference path, which the command and evaluation also use."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from .batches import Prompts
from .bundled import DEFAULT_MODEL
from .configuration_spare import SpareConfig, read_config
from .decoding import Finding, assemble, decode
from .documents import Event, InputError
from .modeling_spare import SpareForEventArgumentExtraction, SpareOutput
from .passages import Passage, TokenizedDocument, batch_passages, given_rows, place_windows
from .precision import autocast, choose_precision, fast_copy
from .processing_spare import SpareProcessor

TASK = "event-extraction"
CPU_BATCH_TOKENS = 768
GPU_BATCH_TOKENS = 16384
# Inputs are read this many batches ahead, so that passages of like size can run together.
BATCHES_AHEAD = 32
_SAMPLE = (
    "Police arrested two men on Tuesday, after a fire at the harbour (the city's third since 2019) hurt 14 people. "
    '"We do not yet know why it began," the mayor said. Prices rose by 3.5%, and the U.N. sent well-trained doctors.'
)


class _Runner(NamedTuple):
    """A fast copy of the model, and what is needed to notice that the model has since been trained or moved."""

    model: SpareForEventArgumentExtraction
    prompts: Prompts
    originals: Sequence[torch.Tensor]
    stamp: list[tuple[int, int]]


def _stamp(weights: Sequence[torch.Tensor]) -> list[tuple[int, int]]:
    return [(value.data_ptr(), 0 if value.is_inference() else value._version) for value in weights]


class EventExtractionPipeline(Pipeline):
    """Finds the events in texts, or the arguments of given events.

    These options can be given when the pipeline is built, or in a call:
        threshold: The lowest score of a detected event. The default is the model's own.
        argument_threshold: The lowest score of an argument. The default is the model's own.
        event_types: Return only detected events of these types.
        batch_size: The most passages in a batch. By default only their tokens limit it.

    `precision` is given when it is built: "auto", the fastest that keeps the model's accuracy, or one by name.
    """

    model: SpareForEventArgumentExtraction
    # The model brings its own tokenizer, and nothing else is needed.
    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]

    def __init__(
        self, model: SpareForEventArgumentExtraction, tokenizer: Any = None, precision: str = "auto", **kwargs: Any
    ) -> None:
        if getattr(model.config, "model_type", None) != "spare":
            raise InputError(
                f"{TASK} needs a SPARE checkpoint, got a {type(model).__name__}. Train one with `spare train`."
            )
        if tokenizer is not None:
            model.tokenizer = tokenizer
        self.spare_processor = SpareProcessor(model.config, model.tokenizer)
        for loading_option in ("local_files_only", "torch_dtype"):
            kwargs.pop(loading_option, None)
        if kwargs.get("device") is None and torch.mps.is_available() and not hasattr(model, "hf_device_map"):
            kwargs["device"] = model.device  # Apple's GPUs are untested, so they are used only when asked for
        super().__init__(model, **kwargs)
        self.tokenizer = model.tokenizer
        self.precision = choose_precision(precision, self.device)
        self._runner: _Runner | None = None

    def __call__(self, inputs: Any, **options: Any) -> Any:  # type: ignore[override]
        """One input gives a list of events, a collection gives a list of lists, and an iterator gives an iterator."""
        options = {"batch_size": self._batch_size, **self._forward_params, **self._sanitize_parameters(**options)[1]}
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | torch.utils.data.Dataset):
            return self._forward([self.preprocess(inputs)], **options)[0]
        if hasattr(inputs, "columns"):
            raise InputError("Got a table, whose rows or columns could be meant. Pass its column of texts.")
        results = self._stream(iter(inputs), options)
        return results if isinstance(inputs, Iterator) or not hasattr(inputs, "__len__") else list(results)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        options = {name: value for name, value in options.items() if value is not None and name != "num_workers"}
        for name, value in options.items():
            if name in ("threshold", "argument_threshold"):
                if not isinstance(value, Real) or not 0 <= float(value) <= 1:
                    raise InputError(f"{name} must be a number from 0 to 1, got {value!r}.")
            elif name == "batch_size":
                if not isinstance(value, Integral) or value < 1:
                    raise InputError(f"batch_size must be a whole number from 1 up, got {value!r}.")
            elif name == "event_types":
                options[name] = frozenset([value] if isinstance(value, str) else value)
                for event_type in options[name]:
                    self.spare_processor.schema.require_type(event_type, "event_types")
            else:
                known = "threshold, argument_threshold, event_types and batch_size"
                raise InputError(f"The pipeline has no option {name!r}. Its options are {known}.")
        return {}, options, {}

    def preprocess(self, item: Any, place: str = "the input") -> TokenizedDocument:  # type: ignore[override]
        return self.spare_processor.tokenize(self.spare_processor.parse(item, place))

    def _forward(  # type: ignore[override]
        self,
        sources: Sequence[TokenizedDocument],
        threshold: float | None = None,
        argument_threshold: float | None = None,
        event_types: frozenset[str] | None = None,
        batch_size: int | None = None,
    ) -> list[list[Event]]:
        processor, config = self.spare_processor, self.model.config
        threshold = config.event_threshold if threshold is None else threshold
        argument_threshold = config.argument_threshold if argument_threshold is None else argument_threshold
        passages = [passage for source in sources for passage in processor.split(source) if _has_work(passage)]
        findings: dict[TokenizedDocument, list[Finding]] = defaultdict(list)
        for batch in batch_passages(passages, self._batch_tokens, batch_size or sys.maxsize):
            places = place_windows(batch)
            given = given_rows(places)
            # Rows attend to each other, so a stricter threshold or a type filter applies afterwards: it then
            # only removes events, and changes none.
            output = self.run_model(processor.collate(places, given), min(threshold, config.event_threshold))
            for finding in decode(output, places, given, processor.schema, config, argument_threshold):
                event = finding.event
                wanted = event["score"] >= threshold and (event_types is None or event["event_type"] in event_types)
                if wanted or finding.given >= 0:
                    findings[finding.source].append(finding)
        return [self.postprocess(findings[source], source) for source in sources]

    def postprocess(self, findings: Sequence[Finding], source: TokenizedDocument) -> list[Event]:  # type: ignore[override]
        return assemble(source, findings)

    def __getstate__(self) -> dict[str, Any]:
        """`datasets.map` pickles its function. The fast copy cannot be pickled, and is made again when needed."""
        return {**vars(self), "_runner": None}

    def run_model(self, inputs: dict[str, Any], event_threshold: float | None = None) -> SpareOutput:
        """Run one batch from `SpareProcessor.collate` in the pipeline's precision, with cached prompts."""
        with torch.inference_mode(), autocast(self.precision, self.device):
            runner = self._runner
            if runner is None or runner.stamp != _stamp(runner.originals):
                model, originals = fast_copy(self.model, self.precision, self._exercise), list(self.model.parameters())
                prompts = model.encode_prompts(self.spare_processor.prompts)
                runner = self._runner = _Runner(model, prompts, originals, _stamp(originals))
            return runner.model(inputs["text"], runner.prompts, inputs["rows"], event_threshold=event_threshold)

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write the model's complete checkpoint.

        The stock method would add `custom_pipelines` to the config, which makes `pipeline()` ask for
        `trust_remote_code` even where the package is imported.
        """
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Publish the model's complete checkpoint."""
        return self.model.push_to_hub(repo_id, **options)

    def _exercise(self, model: SpareForEventArgumentExtraction) -> None:
        event = {"event_type": model.schema.event_types[0].name, "trigger": {"start": 7, "end": 15}}
        model(**self.spare_processor({"text": _SAMPLE, "events": [event]}))

    @property
    def _batch_tokens(self) -> int:
        return CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS

    def _stream(self, items: Iterator[Any], options: dict[str, Any]) -> Iterator[list[Event]]:
        waiting: list[TokenizedDocument] = []
        tokens = 0
        for index in count():
            try:
                waiting.append(self.preprocess(next(items), f"input {index}"))
            except StopIteration:
                break
            except InputError:
                yield from self._forward(waiting, **options)  # the inputs before a bad one are not lost
                raise
            tokens += len(waiting[-1].input_ids) + 2
            if tokens >= BATCHES_AHEAD * self._batch_tokens:
                yield from self._forward(waiting, **options)
                waiting, tokens = [], 0
        yield from self._forward(waiting, **options)


def _has_work(passage: Passage) -> bool:
    source = passage.source
    if "events" not in source.document or source.events_by_position[0]:
        return True
    return any(source.triggered_in(window) for window in passage.windows)


def load_config(model: str | Path) -> SpareConfig:
    """The configuration of a SPARE model, from a folder or a Hub id."""
    config = read_config(model)
    if not isinstance(config, SpareConfig):
        raise InputError(f"{model} is a {config.model_type} model, not a SPARE one. Train one with `spare train`.")
    return config


def load_pipeline(model: str | Path = DEFAULT_MODEL, **options: Any) -> EventExtractionPipeline:
    """What `pipeline("event-extraction", model)` gives, with errors that say what is wrong with `model`."""
    loaded = SpareForEventArgumentExtraction.from_pretrained(model, config=load_config(model))
    return EventExtractionPipeline(loaded, task=TASK, **options)


def register_task() -> None:
    if TASK not in PIPELINE_REGISTRY.supported_tasks:
        default = {"model": (DEFAULT_MODEL, "main")} if Path(DEFAULT_MODEL).is_dir() else None
        PIPELINE_REGISTRY.register_pipeline(TASK, EventExtractionPipeline, AutoModel, default, type="text")
