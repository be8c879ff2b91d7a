"""The WikiEvents builder."""

from collections.abc import Iterator
from pathlib import Path

from modeling_spare import Document

from .builder import CorpusBuilder


class WikiEvents(CorpusBuilder):
    """WikiEvents (Li, Ji and Han, 2021), without the 12 training documents that have no events.

    Two of those are copies of a dev and a test document, and the others would teach that their events are none.
    """

    FILES = {split: f"{split}.jsonl" for split in ("train", "dev", "test")}  # noqa: RUF012

    def documents(self, path: Path, split: str) -> Iterator[Document]:
        return (document for document in super().documents(path, split) if document["events"] or split != "train")


if __name__ == "__main__":
    WikiEvents.main()
