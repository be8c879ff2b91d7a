"""The folder in which a run keeps its finished chunks until the output is written."""

import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..documents import InputError
from ..formats.jsonl import to_line
from ..formats.readers import WORK_SUFFIX

POLL_SECONDS = 0.5


class Journal:
    """Every file appears whole or not at all, so a run can stop at any moment, and processes need no other link."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.folder = output.with_name(output.name + WORK_SUFFIX)

    def require_free_output(self) -> None:
        if self.output.exists() and not self.has("written"):
            raise InputError(f"{self.output} exists, and is not overwritten. Give a new name, or remove it.")

    def open(self, job: dict[str, Any]) -> None:
        """Begin a run, or join or resume one with the same model, options and input."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self.has("job.json"):
            self._write("job.json", lambda file: file.write(to_line(job)))
        earlier, job = json.loads((self.folder / "job.json").read_bytes()), json.loads(to_line(job))
        if changed := [name for name in job if job[name] != earlier.get(name)]:
            raise InputError(
                f"{self.folder} holds an unfinished run, and this one differs in its {' and '.join(changed)}. Repeat "
                "that run's command to finish it, or remove the folder to start again."
            )

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def mark(self, name: str) -> None:
        (self.folder / name).touch()

    def report_until_finished(self, rank: int) -> None:
        """Tell the first process that this one is done. It clears an earlier run's reports, so keep telling it."""
        with suppress(FileNotFoundError):
            while True:
                self.mark(f"done-{rank}")
                time.sleep(POLL_SECONDS)

    def clear_reports(self) -> None:
        for report in self.folder.glob("done-*"):
            report.unlink()

    def has_reports(self, processes: int) -> bool:
        return all(self.has(f"done-{rank}") for rank in range(1, processes))

    def save_chunk(self, name: str, results: list[dict[str, Any]]) -> None:
        self._write(name, lambda file: file.writelines(map(to_line, results)))

    def read_chunk(self, name: str) -> Iterator[dict[str, Any]]:
        with (self.folder / name).open("rb") as lines:
            yield from map(json.loads, lines)

    def finish(self, write: Callable[[BinaryIO], object]) -> None:
        """Write the output, put it in place, and remove the folder."""
        self.require_free_output()
        self._write("output", write)
        self.require_free_output()
        self.mark("written")
        (self.folder / "output").replace(self.output)
        shutil.rmtree(self.folder.rename(self.folder.with_name(f".{uuid.uuid4().hex}")))

    def _write(self, name: str, write: Callable[[BinaryIO], object]) -> None:
        partial = self.folder / f"{uuid.uuid4().hex}.partial"
        try:
            with partial.open("wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.folder / name)
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror or error}. The work so far is kept; once that is "
                "fixed, the same command resumes."
            ) from error
        finally:
            partial.unlink(missing_ok=True)
