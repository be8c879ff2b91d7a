"""Speed and memory, as ratios to the bare encoder: python -m benchmarks.speed ARTICLE... [--wikievents RELEASE]"""

import argparse
import copy
import functools
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, inject_adapter_in_model

from modeling_spare import DEFAULT_MODEL, LARGE_MODEL, EventExtractionPipeline
from modeling_spare.adapter import quiet_loading
from modeling_spare.fast_linear import Int8Linear
from modeling_spare.formats import read_documents
from modeling_spare.pipeline_spare import load_pipeline
from modeling_spare.precision import PRECISIONS, autocast
from modeling_spare.training import SpareTrainer, SpareTrainingArguments, start_model

from . import interfaces
from .processes import peak_memory, run_python
from .timing import best_times
from .workloads import Workloads

DEFAULT_ENCODER = "FacebookAI/roberta-base"
BLOCK_TOKENS, BLOCKS = 256, 8
# TabEAE, given the triggers, against the same bare pass.
TABEAE_SLOWDOWN = 11.6


def token_ids(extract: EventExtractionPipeline, texts: Sequence[str]) -> torch.Tensor:
    ids = extract.model.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
    return torch.tensor([token for text in ids for token in text], device=extract.device)


@torch.no_grad()
def throughput(extract: EventExtractionPipeline, encoder: Any, workloads: Workloads) -> None:
    blocks = token_ids(extract, workloads.articles * 4)[: BLOCKS * BLOCK_TOKENS].view(-1, BLOCK_TOKENS)
    kinds = {"news articles": workloads.articles, "2,000 sentences": workloads.sentences(2000)}
    kinds[f"one text of {workloads.long_words:,} words"] = [workloads.long_text()]
    for name, texts in kinds.items():
        bare = functools.partial(encoder, blocks)
        before, ours, after = best_times(
            3 if texts is workloads.articles else 1, bare, functools.partial(extract, texts), bare
        )
        bare_rate, rate = blocks.numel() / min(before, after), len(token_ids(extract, texts)) / ours
        print(
            f"{name}: {rate:,.0f} tokens/s, {rate / bare_rate:.2f} times the bare fp32 pass ({bare_rate:,.0f}), "
            f"{rate / bare_rate * TABEAE_SLOWDOWN:.0f} times TabEAE"
        )


def large_model(extract: EventExtractionPipeline, workloads: Workloads) -> None:
    large = load_pipeline(LARGE_MODEL, precision=extract.precision)
    base_time, large_time = best_times(3, *(functools.partial(one, workloads.articles) for one in (extract, large)))
    rate = len(token_ids(large, workloads.articles)) / large_time
    print(f"large model on news articles: {rate:,.0f} tokens/s, {large_time / base_time:.1f} times the default's time")


@torch.no_grad()
def latency(extract: EventExtractionPipeline, encoder: Any, workloads: Workloads) -> None:
    bare = copy.deepcopy(encoder)
    with autocast(extract.precision, extract.device):
        if torch.is_autocast_enabled(extract.device.type):
            bare.bfloat16()
    if extract.precision == "int8":
        for name, module in list(bare.named_modules()):
            if isinstance(module, torch.nn.Linear):
                bare.set_submodule(name, Int8Linear(module, torch.ones(module.in_features), bare.dtype))
    sentences = workloads.sentences(60)
    has_events = [bool(events) for events in extract(sentences)]
    for wanted, name in ((True, "with events"), (False, "without events")):
        chosen = [text for text, found in zip(sentences, has_events, strict=True) if found == wanted][:10]
        inputs = [extract.model.tokenizer(text, return_tensors="pt").to(extract.device) for text in chosen]
        times = [
            best_times(5, functools.partial(bare, **ids), functools.partial(extract, text))
            for text, ids in zip(chosen, inputs, strict=True)
        ]
        if times:
            theirs, ours = torch.tensor(times).mean(0).tolist()
            print(f"one sentence {name}: {1000 * ours:.1f} ms, {ours / theirs:.2f} times the bare encoder")


def start_up(article: Path, precision: str) -> None:
    calls = [f"transformers.{name}.from_pretrained({DEFAULT_ENCODER!r})" for name in ("AutoModel", "AutoTokenizer")]
    load = "; ".join(["import transformers", *calls])
    command = ("-m", "modeling_spare", "extract", article, "--precision", precision)
    bare, ours = best_times(3, lambda: run_python("-c", load), lambda: run_python(*command))
    print(f"spare extract of one article: {ours:.1f} s, {ours - bare:+.1f} s on loading the bare encoder")


def memory(workloads: Workloads, precision: str) -> None:
    for count in (2000, 20_000):
        peak = peak_memory(workloads.sentences(count, most_words=12), precision)
        print(f"spare extract of {count:,} short texts: peak memory {peak:.2f} GB")


def training(extract: EventExtractionPipeline, encoder: Any, documents: Path) -> None:
    """Forward and backward passes with LoRA, counting each token of the text once."""
    with tempfile.TemporaryDirectory() as folder:
        args = SpareTrainingArguments(folder)
        model = start_model(DEFAULT_MODEL, extract.model.schema, args.lora_rank).model
        data: Any = SpareTrainer(model, args, read_documents(documents)).train_dataset
    bare = inject_adapter_in_model(
        LoraConfig(r=args.lora_rank, target_modules=["query", "key", "value", "dense"]), encoder
    )
    if args.bf16:
        for parameter in bare.parameters():
            parameter.data = parameter.data if parameter.requires_grad else parameter.data.bfloat16()
    blocks = torch.randint(1000, (2, BLOCK_TOKENS), device=extract.device)
    steps = range(min(12, len(data)))

    def passes(loss: Callable[[int], torch.Tensor]) -> None:
        for step in steps:
            with torch.autocast(extract.device.type, torch.bfloat16, enabled=bool(args.bf16)):
                value = loss(step)
            value.backward()

    theirs, ours = best_times(
        2,
        lambda: passes(lambda step: bare.train()(blocks).last_hidden_state.sum()),
        lambda: passes(lambda step: model.train()(**data[step]).loss),
    )
    passages = [passage for step in steps for passage in data.batches[step]]
    ends = [p.source.token_offsets[[p.windows[0].core_start, p.windows[-1].core_end]] for p in passages]
    rate, bare_rate = sum(last - first for first, last in ends) / ours, len(steps) * blocks.numel() / theirs
    print(f"training: {rate:,.0f} tokens/s, {rate / bare_rate:.0%} of the bare encoder's ({bare_rate:,.0f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="+", type=Path, help="news articles as text files")
    parser.add_argument("--wikievents", type=Path, help="that release's folder, for training, tools and accuracy")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto")
    parser.add_argument("--long-words", type=int, default=200_000, help="the length of the one long text")
    jobs: dict[str, Callable[[], object]] = {
        "throughput": lambda: throughput(extract, encoder, workloads),
        "large": lambda: large_model(extract, workloads),
        "latency": lambda: latency(extract, encoder, workloads),
        "start-up": lambda: start_up(args.articles[0], args.precision),
        "memory": lambda: memory(workloads, args.precision),
        "command": lambda: interfaces.command(extract, workloads.sentences(500)),
        "forward": lambda: interfaces.forward(extract, workloads.sentences(50)),
    }
    with_corpus: dict[str, Callable[[], object]] = {
        "tools": lambda: interfaces.corpus_tools(args.wikievents),
        "accuracy": lambda: interfaces.accuracy(extract, args.wikievents),
        "training": lambda: training(extract, encoder, args.wikievents / "train.jsonl"),
    }
    parser.add_argument("--only", action="append", choices=[*jobs, *with_corpus])
    args = parser.parse_args()
    transformers.logging.disable_progress_bar()
    workloads = Workloads([d["text"] for path in args.articles for d in read_documents(path)], args.long_words)
    extract = load_pipeline(precision=args.precision)
    with quiet_loading():
        encoder = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER, add_pooling_layer=False).to(extract.device)
    print(f"{extract.device}, {torch.get_num_threads()} threads, {extract.precision}, torch {torch.__version__}")
    for name, job in (jobs | with_corpus if args.wikievents else jobs).items():
        if not args.only or name in args.only:
            job()


if __name__ == "__main__":
    main()
