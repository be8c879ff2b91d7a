"""The PHEE builder."""

from .builder import CorpusBuilder


class Phee(CorpusBuilder):
    """PHEE, events in medical case reports (Sun et al., 2022), from https://github.com/ZhaoyueSun/PHEE (MIT)."""

    FILES = {split: f"{split}.json" for split in ("train", "dev", "test")}  # noqa: RUF012


if __name__ == "__main__":
    Phee.main()
