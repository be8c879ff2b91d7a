"""Parquet files and `datasets` datasets."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ..documents import Document, InputError
from .rows import Columns, Row

HUB_PREFIX = "hf://datasets/"


def read_parquet(file: BinaryIO, name: str, columns: Columns) -> Iterator[Row]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20)
        columns.resolve(table.schema_arrow.names, name)
        yield from _numbered((row for batch in table.iter_batches(256) for row in batch.to_pylist()), name)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file ({error}). Write it again.") from None


def is_dataset(source: str) -> bool:
    markers = (["dataset_dict.json"], ["state.json", "dataset_info.json"])
    return source.startswith(HUB_PREFIX) or any(all(Path(source, n).is_file() for n in names) for names in markers)


def read_dataset(source: str, split: str | None, columns: Columns) -> Iterator[Row]:
    """A folder from `save_to_disk`, or `hf://datasets/OWNER/NAME`, which is streamed."""
    import datasets

    if source.startswith(HUB_PREFIX):
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False  # it would report the load to a counting service
        dataset = datasets.load_dataset(source.removeprefix(HUB_PREFIX), streaming=True)
    else:
        dataset = datasets.load_from_disk(source)
    if isinstance(dataset, dict):
        split = "dev" if split == "validation" and "dev" in dataset else split
        if split not in dataset and len(dataset) > 1:
            raise InputError(f"{source} has the splits {', '.join(map(str, dataset))}. Choose one with --split.")
        dataset = dataset[split if split in dataset else next(iter(dataset))]
    if dataset.column_names:
        columns.resolve(dataset.column_names, source)
    yield from _numbered(dataset, source)


def _numbered(rows: Iterable[Any], name: str) -> Iterator[Row]:
    return (Row(f"{name}, row {number}", f"{name}:{number}", row) for number, row in enumerate(rows, 1))


def write_documents_parquet(documents: Iterable[Document], path: Path) -> None:
    import pyarrow.parquet

    from .features import DOCUMENTS

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(documents), DOCUMENTS.arrow_schema), path)
