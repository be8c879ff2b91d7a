"""Keeps the text of dev and test documents out of training."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..documents import Document, Span
from ..segmentation import Words, split_words

# A shared run of this many words is copied text. Shorter runs are mostly stock phrases.
SHARED_WORDS = 20


def without_shared_text(train: Sequence[Document], held_out: Sequence[Document]) -> tuple[list[Document], int]:
    """The training documents with shared runs of words blanked, and the number of words blanked.

    Offsets stay as they are. Annotations on blanked words are dropped.
    """
    known = {run for document in held_out for run in _runs(split_words(document["text"]))}
    cleaned, total = [], 0
    for document in train:
        words = split_words(document["text"])
        shared = np.zeros(len(words.forms), dtype=bool)
        for start, run in enumerate(_runs(words)):
            if run in known:
                shared[start : start + SHARED_WORDS] = True
        total += int(shared.sum())
        if not shared.any():
            cleaned.append(document)
        elif not shared.all():
            cleaned.append(_blank(document, words, np.flatnonzero(shared).tolist()))
    return cleaned, total


def _runs(words: Words) -> Iterator[int]:
    """A hash of each run of words, or of the whole text if it is shorter than a run."""
    forms = tuple(form.strip().lower() for form in words.forms)
    return (hash(forms[start : start + SHARED_WORDS]) for start in range(max(1, len(forms) - SHARED_WORDS + 1)))


def _blank(document: Document, words: Words, shared: list[int]) -> Document:
    characters = list(document["text"])
    for start, end in zip(words.starts[shared], words.ends[shared], strict=True):
        characters[start:end] = " " * (end - start)
    text = "".join(characters)

    def intact(span: Span | None) -> bool:
        return span is None or text[span["start"] : span["end"]] == span["word"]

    blanked: Document = {**document, "text": text}
    blanked["events"] = [
        {**event, "arguments": [argument for argument in event["arguments"] if intact(argument)]}
        for event in document["events"]
        if intact(event["trigger"])
    ]
    if "entities" in document:
        blanked["entities"] = [span for span in document["entities"] if intact(span)]
    if "syntax" in document:
        blanked["syntax"] = [span for span in document["syntax"] if intact(span)]
    return blanked
