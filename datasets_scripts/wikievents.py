"""The WikiEvents builder."""

from collections.abc import Iterator
from pathlib import Path

from modeling_spare import Document

from .builder import CorpusBuilder


class WikiEvents(CorpusBuilder):
    """WikiEvents (Li, Ji and Han, 2021), from https://github.com/raspberryice/gen-arg (MIT).

    Training documents without events are left out, since two of the twelve are copies of a dev and a test document.
    """

    FILES = {split: f"{split}.jsonl" for split in ("train", "dev", "test")}  # noqa: RUF012

    def documents(self, path: Path, split: str) -> Iterator[Document]:
        return (document for document in super().documents(path, split) if document["events"] or split != "train")


if __name__ == "__main__":
    WikiEvents.main()
