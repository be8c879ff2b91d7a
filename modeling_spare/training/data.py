"""The training batches of each epoch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ..documents import InputError
from ..passages import Passage, TokenizedDocument
from ..processing_spare import SpareProcessor
from .arguments import SpareTrainingArguments
from .labels import Labeller


class TrainingBatches(torch.utils.data.Dataset[dict[str, Any]]):
    """Item `i` is the whole of batch `i`. It depends only on the seed and the epoch, so a run resumes exactly.

    Each epoch moves the windows and deals the passages anew, into the same number of batches.
    """

    def __init__(
        self, sources: Sequence[TokenizedDocument], processor: SpareProcessor, args: SpareTrainingArguments
    ) -> None:
        self.sources, self.processor, self.args = sources, processor, args
        self.seed = args.seed if args.data_seed is None else args.data_seed
        self.labeller = Labeller(processor, sources)
        passages = [passage for source in sources for passage in processor.split(source, 1, args.batch_tokens)]
        if not passages:
            raise InputError("The training documents hold no words. Give documents with text.")
        self.tokens = sum(passage.tokens for passage in passages)
        self.size = min(len(passages), max(1, round(self.tokens / args.batch_tokens)))
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch
        random = np.random.default_rng([self.seed, epoch])
        passages = [
            passage
            for source in self.sources
            for passage in self.processor.split(source, random.uniform(0.2, 1), self.args.batch_tokens)
        ]
        order = np.resize(random.permutation(len(passages)), max(len(passages), self.size))
        self.batches: list[list[Passage]] = [[] for _ in range(self.size)]
        tokens = np.zeros(self.size)
        for index in order:
            lightest = tokens.argmin()
            self.batches[lightest].append(passages[index])
            tokens[lightest] += passages[index].tokens

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> dict[str, Any]:
        random = np.random.default_rng([self.seed, self.epoch, index, 1])
        inputs = self.labeller(self.batches[index], self.args.hidden_trigger_share, random)
        text = inputs["text"]
        is_word = text.word_sentence >= 0
        masked = (torch.from_numpy(random.random(len(is_word)) < self.args.word_dropout) & is_word)[text.token_word]
        input_ids = text.input_ids.masked_fill(masked, self.processor.tokenizer.mask_token_id)
        return {**inputs, "text": replace(text, input_ids=input_ids)}
