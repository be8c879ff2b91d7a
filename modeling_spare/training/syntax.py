"""Passes role attention's tags on from one model to the training data of the next."""

from collections.abc import Sequence

import numpy as np

from ..documents import SYNTAX_LABELS, Document, SyntaxSpan
from ..passages import TokenizedDocument, batch_passages, place_windows
from ..pipeline_spare import CPU_BATCH_TOKENS, EventExtractionPipeline


def add_syntax(documents: Sequence[Document], teacher: EventExtractionPipeline) -> list[Document]:
    """The documents, with the teacher's predicates, subjects and objects wherever `syntax` is unknown."""
    processor = teacher.spare_processor
    sources = {
        index: processor.tokenize({"id": "", "text": document["text"], "events": []})
        for index, document in enumerate(documents)
        if "syntax" not in document
    }
    found: dict[TokenizedDocument, list[SyntaxSpan]] = {source: [] for source in sources.values()}
    passages = [passage for source in found for passage in processor.split(source)]
    for batch in batch_passages(passages, CPU_BATCH_TOKENS, len(passages)):
        places = place_windows(batch)
        logits = teacher.run_model(processor.collate(places, [])).syntax_logits
        assert logits is not None
        tags = logits.argmax(1).cpu().numpy()
        for place in places:
            words = np.arange(place.window.core_start, place.window.core_end)
            for word in words[tags[words + place.shift] > 0]:
                label = SYNTAX_LABELS[tags[word + place.shift] - 1]
                found[place.source].append({"label": label, **place.source.span(word, word + 1)})
    return [{**d, "syntax": found[sources[i]]} if i in sources else d for i, d in enumerate(documents)]
