"""Runs a pipeline over a stream of documents. `spare extract` calls this."""

from collections import deque
from collections.abc import Iterable, Iterator

from .documents import Document
from .pipeline_spare import EventExtractionPipeline


def extract_documents(
    extract: EventExtractionPipeline, documents: Iterable[Document], detect: bool = False
) -> Iterator[Document]:
    """Each document's id and text with its predicted events. `detect` ignores the events that documents give."""
    waiting: deque[Document] = deque()

    def inputs() -> Iterator[Document]:
        for document in documents:
            waiting.append(document)
            yield {"id": document["id"], "text": document["text"]} if detect else document

    for events in extract(inputs()):
        document = waiting.popleft()
        yield {"id": document["id"], "text": document["text"], "events": events}
