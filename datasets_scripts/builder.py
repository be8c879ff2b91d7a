"""What the builders share: a release's files in, the one document format out."""

import argparse
import inspect
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets
from huggingface_hub import DatasetCardData

from modeling_spare import Document, InputError
from modeling_spare.formats import read_documents
from modeling_spare.formats.features import DOCUMENTS
from modeling_spare.publishing import CARD, GENERATED, publish

_CARD = """---
{}
---
{}

# {}

{}

The text and the annotations are the work of the source's authors, and stay under the source's terms. Cite them.

This copy is in modeling-spare's document format: `id`, `text` and `events`, with offsets in characters and exclusive
ends. A null `entities` means that they are unknown.
"""


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """A subclass's docstring credits its source, and goes into its dataset card."""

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
    def push_to_hub(cls, release: str | Path, repo_id: str, **options: Any) -> Any:
        """Publish the Parquet files and a card that credits the source. A new repository is private by default."""
        with tempfile.TemporaryDirectory() as folder:
            cls.write_parquet(release, folder)
            files = [{"split": file.stem, "path": file.name} for file in sorted(Path(folder).iterdir())]
            metadata = DatasetCardData(
                language="en", tags=["event-extraction"], configs=[{"config_name": "default", "data_files": files}]
            )
            card = _CARD.format(metadata.to_yaml(), GENERATED, repo_id, inspect.getdoc(cls))
            Path(folder, CARD).write_text(card, encoding="utf-8")
            return publish(Path(folder), repo_id, repo_type="dataset", **options)

    @classmethod
    def main(cls) -> None:
        parser = argparse.ArgumentParser(description=cls.__doc__)
        parser.add_argument("release", help=f"the folder with {', '.join(cls.FILES.values())}")
        target = parser.add_mutually_exclusive_group(required=True)
        target.add_argument("output", nargs="?", help="a folder for the Parquet files")
        target.add_argument("--push-to-hub", metavar="OWNER/NAME", help="publish them there instead")
        parser.add_argument("--public", action="store_true", help="make a new repository public (default: private)")
        args = parser.parse_args()
        try:
            if args.push_to_hub:
                print(cls.push_to_hub(args.release, args.push_to_hub, private=not args.public))
            else:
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
