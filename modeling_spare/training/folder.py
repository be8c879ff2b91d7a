"""A run's output folder: checkpoints while it is unfinished, and then only the model."""

import hashlib
import json
import logging
import shutil
from collections.abc import Callable
from pathlib import Path

from ..documents import InputError

logger = logging.getLogger(__name__)


class RunFolder:
    """`settings` is all that the result depends on. Only a run with the same ones may resume here."""

    def __init__(self, output: Path, settings: object) -> None:
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:16]
        self.output, self.work = output, output / "unfinished" / f"run-{digest}"
        if output.is_file():
            raise InputError(f"{output} is a file. Give a new folder for the model.")
        if (output / "config.json").exists():
            raise InputError(f"{output} already holds a model, which is not overwritten. Give a new folder.")
        if self.work.is_dir() or not output.exists():
            return
        if any(self.work.parent.glob("run-*/checkpoint-*")):
            raise InputError(
                f"{output} holds an unfinished run with other data or settings. Repeat that run's command to resume "
                "it, or give a new folder."
            )
        if any(path != self.work.parent for path in output.iterdir()):
            raise InputError(f"{output} is not empty, and nothing in it is overwritten. Give a new folder.")

    def last_checkpoint(self) -> str | None:
        """The newest whole checkpoint. The trainer's state is written last, so it marks one as whole."""
        for checkpoint in sorted(self.work.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1])):
            try:
                json.loads((checkpoint / "trainer_state.json").read_bytes())
            except (OSError, ValueError):
                continue
            logger.info("Resuming from %s.", checkpoint)
            return str(checkpoint)
        return None

    def finish(self, save: Callable[[Path], None]) -> None:
        """Put the model in place with its config last, so that the folder never opens as a model before it is whole."""
        save(self.work / "model")
        for file in sorted((self.work / "model").iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(self.output / file.name)
        shutil.rmtree(self.work)
        for folder in (*self.work.parent.glob("run-*"), self.work.parent):  # left by runs that never saved
            if not any(folder.iterdir()):
                folder.rmdir()
