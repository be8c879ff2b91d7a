"""Inputs of different shapes, all cut from the same articles so that their rates compare."""

from dataclasses import dataclass
from itertools import cycle, islice, pairwise

from modeling_spare.segmentation import split_sentences, split_words


@dataclass(frozen=True)
class Workloads:
    articles: list[str]
    long_words: int

    def sentences(self, count: int, most_words: int = 1000) -> list[str]:
        found = []
        for text in self.articles:
            words = split_words(text)
            found += [text[words.starts[a] : words.ends[b - 1]] for a, b in pairwise(split_sentences(text, words))]
        return list(islice(cycle(text for text in found if len(text.split()) <= most_words), count))

    def long_text(self) -> str:
        whole = "\n\n".join(self.articles)
        return " ".join(islice(cycle(whole.split(" ")), self.long_words))
