"""Saving and loading. A saved model is complete: merged weights, schema, tokenizer and the code that loads it."""

import copy
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.utils import cached_file

from .adapter import ADAPTER_FILE, load_encoder, load_tokenizer, merge_lora, plain_name
from .configuration_spare import SpareConfig
from .documents import InputError
from .model_card import model_card
from .publishing import CARD, publish

_CACHE_OPTIONS = ("cache_dir", "force_download", "local_files_only", "token")
_LOCATION_OPTIONS = ("revision", "subfolder")
_PUSH_OPTIONS = ("repo_id", "private", "token", "revision", "create_pr", "commit_message")
_WEIGHT_FILES = ("model*.safetensors", "model.safetensors.index.json", ADAPTER_FILE)
_AUTO_MAP = {
    "AutoConfig": "configuration_spare.SpareConfig",
    "AutoModel": "modeling_spare.SpareForEventArgumentExtraction",
}


class SparePreTrainedModel(PreTrainedModel):
    """The loading and saving half of the model.

    Attributes:
        tokenizer: The encoder's tokenizer, saved and loaded with the model. None for a model built from a config.
        exact_weights: The originals of frozen weights that training holds in a lower precision.
    """

    config: SpareConfig
    config_class = SpareConfig
    base_model_prefix = "spare"
    main_input_name = "text"
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["detector", "role_attention", "span_selector"]  # noqa: RUF012

    def __init__(self, config: SpareConfig) -> None:
        super().__init__(config)
        self.tokenizer: Any = None
        self.exact_weights: dict[str, Tensor] = {}

    def _init_weights(self, module: nn.Module) -> None:
        """The heads set their first weights in their constructors, and loading refuses to leave any unset."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Open a complete checkpoint, or an adapter checkpoint such as the bundled model."""
        source = os.fspath(pretrained_model_name_or_path)
        cache = {key: kwargs[key] for key in _CACHE_OPTIONS if key in kwargs}
        location = {key: kwargs[key] for key in _LOCATION_OPTIONS if kwargs.get(key)}
        config: Any = kwargs.pop("config", None)
        # Not `SpareConfig`: remote code is imported once for the config and again for the model.
        if not isinstance(config, PreTrainedConfig):
            dtype: dict[str, Any] = {key: kwargs.pop(key) for key in ("dtype", "torch_dtype") if key in kwargs}
            config, unused = SpareConfig.from_pretrained(config or source, return_unused_kwargs=True, **kwargs)
            kwargs = {**unused, **cache, **location, **dtype}
        wants_report = kwargs.pop("output_loading_info", False)
        try:
            if config.adapter is None:
                model, report = cls._load(source, *args, config=config, **kwargs)
                has_tokenizer = cached_file(
                    source, "tokenizer_config.json", _raise_exceptions_for_missing_entries=False, **cache, **location
                )
                if has_tokenizer:
                    model.tokenizer = load_tokenizer(source, config, **cache, **location)
            else:
                trained = load_file(str(cached_file(source, ADAPTER_FILE, **cache, **location)))
                encoder = load_encoder(config, config.adapter, **cache)
                weights = encoder.weights | {k: v.float() for k, v in trained.items()}
                # While any weight still points into the encoder's file, all of that file stays in memory.
                weights = {k: v.clone() if v is weights[k] else v for k, v in merge_lora(weights).items()}
                model, report = cls._from_weights(config, weights, **kwargs)
                model.tokenizer = encoder.tokenizer
                model.config.name_or_path = model.name_or_path = source
        except SafetensorError as error:
            raise InputError(f"{source}: the weights file is damaged ({error}). Copy or download it again.") from error
        if absent := sorted(report["missing_keys"]) + sorted(key for key, *_ in report["mismatched_keys"]):
            raise InputError(
                f"{source}: {len(absent)} weights are missing or have the wrong shape, such as {absent[0]}. "
                "Use a complete SPARE checkpoint; to start from a plain encoder, use `spare train --model`."
            )
        return (model, report) if wants_report else model

    @classmethod
    def _from_weights(cls, config: SpareConfig, weights: dict[str, Tensor], **kwargs: Any) -> tuple[Self, Any]:
        config = copy.deepcopy(config)
        config.adapter = None
        return cls._load(None, config=config, state_dict=weights, **kwargs)

    @classmethod
    def _load(cls, *args: Any, **kwargs: Any) -> Any:
        """The stock loader's model and its report of missing weights."""
        return super().from_pretrained(*args, output_loading_info=True, **kwargs)

    def plain_weights(self) -> dict[str, Tensor]:
        """The full-precision weights, with any LoRA matrices merged in."""
        weights = {plain_name(name): value for name, value in self.state_dict().items()}
        return merge_lora(weights | self.exact_weights)

    def merged(self) -> Self:
        """A model for inference that computes what this one does now, without adapter layers."""
        with torch.random.fork_rng(devices=[]):
            model, _ = self._from_weights(self.config, self.plain_weights())
        model.tokenizer = self.tokenizer
        return model.to(self.device)

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        """Write a complete checkpoint, which opens offline and without this package."""
        if os.path.isfile(save_directory):
            raise InputError(f"{save_directory} is a file. Give a folder to save the model in.")
        pushes = kwargs.pop("push_to_hub", False) and is_main_process
        hub_options = {key: kwargs.pop(key) for key in _PUSH_OPTIONS if key in kwargs}
        if is_main_process:
            folder = Path(save_directory)
            folder.mkdir(parents=True, exist_ok=True)
            # Copied here, since transformers copies code only for a model that it loaded as remote code.
            for file in set(get_relative_import_files(Path(__file__).with_name("modeling_spare.py"))):
                shutil.copyfile(file, folder / Path(file).name)
            if self.tokenizer is not None:
                self.tokenizer.save_pretrained(folder)
        self.config.auto_map = dict(_AUTO_MAP)
        kwargs["state_dict"] = kwargs.get("state_dict") or self.plain_weights()
        super().save_pretrained(save_directory, is_main_process=is_main_process, **kwargs)
        if pushes:
            self.push_to_hub(**{"repo_id": Path(save_directory).resolve().name, **hub_options})

    def push_to_hub(  # type: ignore[override]
        self,
        repo_id: str,
        *,
        tags: list[str] | None = None,
        max_shard_size: int | str = "50GB",
        extra_files: Mapping[str, str] | None = None,
        **options: Any,
    ) -> Any:
        """Publish a complete checkpoint and its card in one commit. A new repository is private by default.

        `extra_files` holds more files' text by name. `options` are `private`, `token`, `revision`, `create_pr`,
        `commit_message` and `commit_description`.
        """
        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder, max_shard_size=max_shard_size)
            for name, text in {CARD: model_card(self.config, repo_id, tags), **(extra_files or {})}.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            return publish(Path(folder), repo_id, replaces=_WEIGHT_FILES, **options)
