"""The other ways in, each beside the pipeline, and what each precision costs in accuracy."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import datasets
import torch

from datasets_scripts.wikievents import WikiEvents
from modeling_spare import EventExtractionPipeline
from modeling_spare.evaluation import evaluate_model, score_predictions
from modeling_spare.extraction import extract_to_file
from modeling_spare.formats import Corpus, read_documents
from modeling_spare.formats.jsonl import to_line
from modeling_spare.precision import PRECISIONS

from .timing import best_times


def command(extract: EventExtractionPipeline, texts: Sequence[str]) -> None:
    """All that `spare extract -o` does once the model is loaded."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "in.jsonl"), Path(folder, "out.csv")
        corpus.write_bytes(b"".join(to_line({"text": text}) for text in texts))

        def run() -> None:
            output.unlink(missing_ok=True)
            extract_to_file(extract, Corpus([corpus]), output)

        pipeline, ours = best_times(2, lambda: extract(texts), run)
    print(f"the command to CSV, {len(texts):,} texts: {pipeline / ours:.0%} of the pipeline's throughput")


@torch.no_grad()
def forward(extract: EventExtractionPipeline, texts: Sequence[str]) -> None:
    for some in (texts[:1], texts):
        inputs = extract.spare_processor(list(some))
        [seconds] = best_times(2, functools.partial(extract.model, **inputs))
        print(f"model.forward in fp32, {len(inputs['text'].input_ids):,} tokens: {seconds:.2f} s")


def corpus_tools(release: Path) -> None:
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as cache:
        [seconds] = best_times(1, lambda: WikiEvents.load(release, cache))
    print(f"the WikiEvents builder: {seconds:.2f} s")
    dev = list(read_documents(release / "dev.jsonl"))
    for copies in (1, 100):
        gold = [document.copy() for _ in range(copies) for document in dev]
        for number, document in enumerate(gold):
            document["id"] = str(number)
        [seconds] = best_times(1, functools.partial(score_predictions, gold, gold))
        print(f"scoring {len(gold):,} documents: {seconds:.2f} s")


def accuracy(extract: EventExtractionPipeline, release: Path) -> None:
    dev = list(read_documents(release / "dev.jsonl"))
    for precision in PRECISIONS[1:] if extract.device.type == "cpu" else ("fp32", "bf16"):
        scores = evaluate_model(EventExtractionPipeline(extract.model, precision=precision, device=extract.device), dev)
        given, whole = (100 * scores[name]["arg_c"]["f1"] for name in ("triggers_given", "end_to_end"))
        print(f"dev Arg-C in {precision}: {given:.2f} with triggers given, {whole:.2f} end to end")
