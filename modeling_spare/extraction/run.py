"""A resumable run over a corpus, on one process or several."""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from tqdm import tqdm

from ..adapter import checksum
from ..display.page import MAX_CHARACTERS, write_page
from ..documents import InputError
from ..formats import Corpus
from ..formats.jsonl import to_line
from ..formats.readers import STANDARD_INPUT
from ..formats.tables import Result, write_csv, write_parquet
from ..pipeline_spare import EventExtractionPipeline
from .chunks import Summary, chunks, digest, run_chunk
from .journal import POLL_SECONDS, Journal

logger = logging.getLogger(__name__)
WRITERS: dict[str, Callable[[Iterable[Result], BinaryIO, Sequence[str]], None]] = {
    ".jsonl": lambda results, file, kept: file.writelines(map(to_line, results)),
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".html": lambda results, file, kept: write_page(results, file),
}


class Planned(NamedTuple):
    name: str  # the chunk's number and the digest of its content
    documents: int
    characters: int


def process_place() -> tuple[int, int]:
    """This process's rank and the number of processes, as `accelerate launch` and `torchrun` set them."""
    return int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))


def check_output(output: Path) -> None:
    if output.suffix.lower() not in WRITERS:
        raise InputError(f"{output}: the output's extension must be one of {', '.join(WRITERS)}.")
    Journal(output).require_free_output()


def extract_to_file(extract: EventExtractionPipeline, corpus: Corpus, output: str | Path) -> Summary:
    """Write a corpus's events to a new file, whose extension picks the format. The same call resumes.

    Under a launcher each process takes a share of the chunks, and the first writes the output and gets the summary.
    """
    output = Path(output)
    check_output(output)
    if STANDARD_INPUT not in map(str, corpus.sources):
        return _run(extract, corpus, output)
    if process_place()[1] > 1:
        raise InputError("Several processes cannot share standard input. Save it to a file.")
    with tempfile.TemporaryDirectory() as folder:  # the input is read twice
        with Path(folder, "input").open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        return _run(extract, replace(corpus, standard_input=Path(folder, "input")), output)


def _run(extract: EventExtractionPipeline, corpus: Corpus, output: Path) -> Summary:
    (rank, processes), summary, journal = process_place(), Summary(), Journal(output)
    plan = [
        Planned(f"{index}-{digest(chunk)}", len(chunk), sum(len(record.document["text"]) for record in chunk))
        for index, chunk in enumerate(chunks(extract, corpus, summary if rank == 0 else None))
    ]
    if summary.errors and not plan:
        raise InputError(f"No document could be read, so {output} was not written.")
    if output.suffix.lower() == ".html" and sum(chunk.characters for chunk in plan) > MAX_CHARACTERS:
        raise InputError(f"A page holds at most {MAX_CHARACTERS:,} characters of text. Write CSV, or split the input.")
    journal.open(_job(extract, plan))

    def done() -> int:
        present = set(os.listdir(journal.folder))
        return sum(chunk.documents for chunk in plan if chunk.name in present)

    total = sum(chunk.documents for chunk in plan)
    if (resumed := done()) and processes == 1:
        logger.info("Resuming after %s of %s documents.", f"{resumed:,}", f"{total:,}")
    with tqdm(total=total, initial=resumed, unit=" documents", disable=None if rank == 0 else True) as progress:
        for index, (planned, chunk) in enumerate(zip_longest(plan, chunks(extract, corpus))):
            if planned is None or chunk is None or planned.name != f"{index}-{digest(chunk)}":
                raise InputError(f"The input changed during the run. Restore it, or remove {journal.folder}.")
            if index % processes == rank and not journal.has(planned.name):
                journal.save_chunk(planned.name, run_chunk(extract, chunk))
                progress.update(len(chunk) if processes == 1 else done() - progress.n)
        if rank:
            journal.report_until_finished(rank)
            return summary
        journal.clear_reports()
        if processes > 1:
            logger.info("Waiting for the other processes, which must all see %s.", journal.folder)
        while not journal.has_reports(processes):
            progress.update(done() - progress.n)
            time.sleep(POLL_SECONDS)
        progress.update(total - progress.n)
    results = (summary.count(result) for chunk in plan for result in journal.read_chunk(chunk.name))
    journal.finish(lambda file: WRITERS[output.suffix.lower()](results, file, corpus.columns.keep))
    return summary


def _job(extract: EventExtractionPipeline, plan: list[Planned]) -> dict[str, Any]:
    """All that the results depend on."""
    config = extract.model.config.to_diff_dict()
    config.pop("transformers_version", None)
    options = {name: sorted(v) if isinstance(v, frozenset) else v for name, v in extract._forward_params.items()}
    return {
        "model": [checksum(extract.model.state_dict()), config],
        "options": {**options, "precision": extract.precision},
        "input": hashlib.sha256(to_line(plan)).hexdigest(),
    }
