"""The configuration of a SPARE model."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from .documents import InputError
from .schema import Schema

CHECKPOINT_FORMAT = 1
ENCODER_TYPES = ("roberta", "bert")
CALIBRATED_FIELDS = ("event_calibration", "argument_calibration", "event_threshold", "argument_threshold")
ABLATIONS = ("event_types", "role_attention", "prompts", "encoded_table")
_LEAST = {"decoder_layers": 0, "window_tokens": 1, "context_tokens": 0, "passage_tokens": 1, "max_span_words": 1}


class SpareConfig(PreTrainedConfig):
    """Settings of `SpareForEventArgumentExtraction`.

    Args:
        encoder_config: The configuration of a RoBERTa or BERT encoder.
        schema: The event types, as `Schema.to_dict` gives them.
        decoder_layers: How many of the encoder's upper layers also decode the table. By default 7 in 24,
            rounded down: 3 for a base encoder and 7 for a large one.
        window_tokens: The most tokens in a window's core of whole sentences.
        context_tokens: The most tokens of neighbouring text on each side of the core.
        passage_tokens: The most core tokens under one graph.
        max_span_words: The longest argument, in words. A punctuation mark is a word.
        dropout: The dropout of the transformer layers' outputs. By default, the encoder's own.
        graph_size: The width of the graph's nodes.
        graph_layers: The number of relational GCN layers.
        selector_size: The width of the span selector's trigger-word features.
        role_distance: The farthest distance, in words, that role attention counts.
        role_sigma: The width of role attention's Gaussian kernel.
        use_event_types: False is the paper's "w/o Event type": no detector, and no type names in the table.
        use_role_attention: False is "w/o SRL Attention".
        use_prompts: False is "w/o Prompts": the header lists the role names.
        use_encoded_table: False is "w/o PET": the table starts from token embeddings.
        detects: What training taught the detector to find in raw text: "triggers", "types" or "nothing".
        knows_syntax: Whether role attention's tagger has been trained.
        event_calibration: The slope and intercept that turn an event's logit into its score's logit.
        argument_calibration: The same for arguments.
        event_threshold: The lowest event score that the pipeline returns by default.
        argument_threshold: The same for arguments.
        adapter: Set only in an adapter checkpoint: the `encoder` under it, with its `revision` and `checksum`.
        base_encoder: The Hub id of the pretrained encoder, for the model card. A local path is never recorded.
        training_history: For each run that made the model: the data's name and counts, and the main settings.
        measured_scores: Each score's `data`, `split`, `measure` and `f1`, for the model card.
        format_version: The checkpoint format.
    """

    model_type = "spare"
    sub_configs = {"encoder_config": AutoConfig}  # noqa: RUF012

    encoder_config: Any = None
    schema: dict[str, Any] | None = None
    decoder_layers: int = 0
    window_tokens: int = 192
    context_tokens: int = 20
    passage_tokens: int = 1024
    max_span_words: int = 10
    dropout: float | None = None
    graph_size: int = 128
    graph_layers: int = 3
    selector_size: int = 192
    role_distance: int = 8
    role_sigma: float = 2.0
    use_event_types: bool = True
    use_role_attention: bool = True
    use_prompts: bool = True
    use_encoded_table: bool = True
    detects: str = "triggers"
    knows_syntax: bool = False
    event_calibration: tuple[float, float] = (1.0, 0.0)
    argument_calibration: tuple[float, float] = (1.0, 0.0)
    event_threshold: float = 0.35
    argument_threshold: float = 0.35
    adapter: dict[str, Any] | None = None
    base_encoder: str | None = None
    training_history: list[dict[str, Any]] | None = None
    measured_scores: list[dict[str, Any]] | None = None
    format_version: int = CHECKPOINT_FORMAT

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version != CHECKPOINT_FORMAT:
            raise InputError(
                f"The checkpoint has format {self.format_version}; this release reads {CHECKPOINT_FORMAT}. "
                "Upgrade modeling-spare."
            )
        if not isinstance(self.encoder_config, PreTrainedConfig):
            self.encoder_config = AutoConfig.for_model(**(self.encoder_config or {"model_type": "roberta"}))
        self.schema = self.schema or {"event_types": [{"name": "Event", "roles": ["Participant"]}]}
        self.schema = Schema.from_dict(self.schema).to_dict()
        for name, least in _LEAST.items():
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise InputError(f"{name} must be a whole number from {least} up, got {value!r}.")
        self._check_encoder()
        if self.dropout is not None:
            self.encoder_config.hidden_dropout_prob = self.dropout
        super().__post_init__(**kwargs)
        # A checkpoint opened without the package has no other chance to register its task: `pipeline()` loads
        # the configuration first and looks the task up next.
        from .pipeline_spare import register_task

        register_task()

    def _check_encoder(self) -> None:
        encoder = self.encoder_config
        if encoder.model_type not in ENCODER_TYPES:
            raise InputError(
                f"The encoder must be a RoBERTa or BERT model, got a {encoder.model_type!r} model. "
                "Use one such as FacebookAI/roberta-base or google-bert/bert-base-cased."
            )
        layers = encoder.num_hidden_layers
        self.decoder_layers = self.decoder_layers or max(1, layers * 7 // 24)
        if not 0 < self.decoder_layers < layers:
            raise InputError(f"decoder_layers must be from 1 to {layers - 1}, got {self.decoder_layers}.")
        if self.window_tokens + 2 * self.context_tokens > self.max_tokens:
            raise InputError(
                f"window_tokens + 2 * context_tokens must be at most {self.max_tokens} for this encoder, "
                f"got {self.window_tokens} + 2 * {self.context_tokens}."
            )

    @property
    def first_position(self) -> int:
        """The position id of a sequence's first token. RoBERTa counts from after its padding id."""
        return self.encoder_config.pad_token_id + 1 if self.encoder_config.model_type == "roberta" else 0

    @property
    def max_tokens(self) -> int:
        """The most tokens that the encoder takes between its two special ones."""
        return self.encoder_config.max_position_embeddings - self.first_position - 2


def read_config(model: str | Path) -> PreTrainedConfig:
    """The configuration of any model, from a folder or a Hub id."""
    try:
        return AutoConfig.from_pretrained(str(model), trust_remote_code=False)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        advice = "Give a model's folder or its Hub id; for a private one, run `hf auth login`"
        raise InputError(f"Cannot open the model {model}. {advice}. ({str(error).splitlines()[0]})") from error
