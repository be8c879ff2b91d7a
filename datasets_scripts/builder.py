"""What the builders share: a release's files in, the one document format out."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets

from modeling_spare import Document, InputError
from modeling_spare.formats import read_documents
from modeling_spare.formats.features import DOCUMENTS


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    VERSION = datasets.Version("1.0.0")
    FILES: ClassVar[dict[str, str]]  # the release's own file names, by split

    @classmethod
    def load(cls, release: str | Path, cache_dir: str | None = None) -> datasets.DatasetDict:
        """The splits whose files are in the folder `release`."""
        paths = {split: Path(release, name) for split, name in cls.FILES.items()}
        # Unlike `data_dir`, `data_files` makes the cache notice an edited file.
        files = {split: str(path) for split, path in paths.items() if path.is_file()}
        if not files:
            raise InputError(f"{release} holds none of {', '.join(cls.FILES.values())}. Give the release's folder.")
        builder = cls(data_files=files, cache_dir=cache_dir)
        try:
            builder.download_and_prepare()
        except datasets.exceptions.DatasetGenerationError as error:
            raise error.__cause__ if isinstance(error.__cause__, InputError) else error from None
        return builder.as_dataset()

    @classmethod
    def write_parquet(cls, release: str | Path, output: str | Path) -> None:
        """Write `train.parquet`, `dev.parquet` and `test.parquet`: a folder that `load_dataset` opens."""
        with tempfile.TemporaryDirectory() as cache:
            for split, rows in cls.load(release, cache).items():
                rows.to_parquet(Path(output, f"{split}.parquet"))
                events = [event for document in rows["events"] for event in document]
                arguments = sum(len(event["arguments"]) for event in events)
                print(f"{split}: {len(rows):,} documents, {len(events):,} events, {arguments:,} arguments")

    @classmethod
    def main(cls) -> None:
        parser = argparse.ArgumentParser(description=cls.__doc__)
        parser.add_argument("release", help=f"the folder with {', '.join(cls.FILES.values())}")
        parser.add_argument("output", help="a folder for the Parquet files")
        args = parser.parse_args()
        try:
            cls.write_parquet(args.release, args.output)
        except InputError as error:
            sys.exit(str(error))

    def documents(self, path: Path, split: str) -> Iterator[Document]:
        return read_documents(path)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=str(self.__doc__), features=DOCUMENTS)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [
            datasets.SplitGenerator(str(split), {"path": Path(files[0]), "split": str(split)})
            for split, files in self.config.data_files.items()
        ]

    def _generate_examples(self, path: Path, split: str) -> Iterator[tuple[int, Document]]:
        yield from enumerate(self.documents(path, split))
