"""The GENEVA builder."""

from .builder import CorpusBuilder


class Geneva(CorpusBuilder):
    """GENEVA, events from FrameNet (Parekh et al., 2023), from https://github.com/PlusLabNLP/GENEVA (CC BY 3.0)."""

    FILES = {"train": "train.json", "dev": "val.json", "test": "test.json"}  # noqa: RUF012


if __name__ == "__main__":
    Geneva.main()
