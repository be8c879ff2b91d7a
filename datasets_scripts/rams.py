"""The RAMS builder."""

from .builder import CorpusBuilder


class Rams(CorpusBuilder):
    """RAMS (Ebner et al., 2020). The annotations are CC BY-SA 4.0, and the text is for research use."""

    FILES = {split: f"{split}.jsonlines" for split in ("train", "dev", "test")}  # noqa: RUF012


if __name__ == "__main__":
    Rams.main()
