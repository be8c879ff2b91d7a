"""Character offsets for corpora that count tokens."""

from collections.abc import Sequence

from ..documents import InputError, Span, span_of


class TokenText:
    """A text with the character span of each of its tokens."""

    def __init__(self, text: str, spans: list[tuple[int, int]]) -> None:
        self.text, self.spans = text, spans

    @classmethod
    def joined(cls, tokens: Sequence[str]) -> "TokenText":
        spans, at = [], 0
        for token in tokens:
            spans.append((at, at + len(token)))
            at += len(token) + 1
        return cls(" ".join(tokens), spans)

    @classmethod
    def aligned(cls, text: str, tokens: Sequence[str], sentence_starts: set[int]) -> "TokenText":
        """Find the tokens in `text` in turn. A sentence glued to the one before gets a line break."""
        pieces, spans, read, added = [], [], 0, 0
        for index, token in enumerate(tokens):
            found = text.find(token, read)
            if found < 0:
                raise InputError(f"token {index} ({token!r}) is not in the text after character {read}")
            glued = index in sentence_starts and index > 0 and found == read
            added += glued
            pieces += ["\n" * glued, text[read : found + len(token)]]
            spans.append((found + added, found + added + len(token)))
            read = found + len(token)
        return cls("".join(pieces) + text[read:], spans)

    def span(self, start: int, end: int) -> Span:
        """Tokens `start:end`."""
        if not 0 <= start < end <= len(self.spans):
            raise InputError(f"token span {start}:{end} is empty or outside the {len(self.spans)} tokens")
        return span_of(self.text, self.spans[start][0], self.spans[end - 1][1])
