"""Report what is wrong with annotated data, and what a model could not learn from it."""

import argparse
from collections.abc import Collection

from ..documents import Document, InputError
from ..formats.annotations import log_losses, read_annotations
from .data_options import add_data_options, data_from

add_arguments = add_data_options


def run(args: argparse.Namespace) -> int:
    from ..training import check  # slow to import

    errors: list[InputError] = []

    def load(source: str, event_types: Collection[str] | None, split: str | None) -> list[Document]:
        found = read_annotations(source, event_types, split)
        errors.extend(found.errors)
        for error in found.errors:
            print(error)
        log_losses(source, found.losses)
        return found.documents

    print("\n".join(check(**data_from(args, load))))
    print(f"Documents with errors, which must be corrected before training: {len(errors):,}.")
    return 1 if errors else 0
