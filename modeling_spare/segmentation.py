"""From a text to words, sentences and windows, in a way that does not depend on how the text is spaced."""

import unicodedata
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import regex
import sentencex
from numpy.typing import NDArray

Ints = NDArray[np.int64]

# A word is a Han character, a run of letters and digits, or any other visible character. The cap on a run keeps
# every word inside one window; a longer run is several words.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{N}\p{M}]--\p{Han}]{1,32}|[^\s\p{Cc}\p{Cf}\p{Cs}]", regex.V1)
_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|\u2029")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”‐‑", "''\"\"--")
_NO_SPACE_BEFORE = frozenset(".,;:!?)]}%'-/")
_NO_SPACE_AFTER = frozenset("([{$£€#@-/")
_CLITICS = frozenset(["s", "t", "d", "m", "re", "ve", "ll"])


@dataclass(frozen=True)
class Words:
    """The words of a text. `forms` are what the subword tokenizer reads, each with its leading space if any."""

    forms: list[str]
    starts: Ints
    ends: Ints

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of words that characters `start:end` touch. It is empty if they are all invisible."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end, "left"))


class Window(NamedTuple):
    """Words `start:end` are encoded together. Words `core_start:core_end` belong to this window alone."""

    start: int
    core_start: int
    core_end: int
    end: int


def split_words(text: str) -> Words:
    spans = [match.span() for match in _WORD.finditer(text)]
    plain = text.translate(_PLAIN_PUNCTUATION)
    words = [unicodedata.normalize("NFC", plain[start:end]) for start, end in spans]
    padded = ["", "", *words]
    forms = [
        word if _is_attached(earlier, previous, word) else " " + word
        for earlier, previous, word in zip(padded, padded[1:], words, strict=False)
    ]
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T.copy()
    return Words(forms, starts, ends)


def _is_attached(earlier: str, previous: str, word: str) -> bool:
    """Whether ordinary English has no space before `word`.

    Tokenised corpora have lost their spacing and the encoder was pretrained with it, so it is rebuilt from the
    words alone.
    """
    if word in _NO_SPACE_BEFORE or previous in _NO_SPACE_AFTER:
        return True
    if previous == "'":
        return word.lower() in _CLITICS
    if previous == "." and len(earlier) == len(word) == 1 and earlier.isalpha() and word.isalpha():
        return True
    return previous in (".", ",", ":") and earlier.isdigit() and word.isdigit() and (previous, len(word)) != (",", 4)


def split_sentences(text: str, words: Words) -> Ints:
    """The index of each sentence's first word, then the number of words.

    A blank line ends a sentence. A single line break does not, so hard-wrapped text reads like any other.
    """
    breaks = words.starts.searchsorted([match.start() for match in _BLANK_LINE.finditer(text)])
    paragraphs = sorted({0, *breaks.tolist(), len(words.forms)})
    bounds = set(paragraphs)
    for first, last in pairwise(paragraphs):
        # sentencex never splits inside quotes, and a quotation can run for pages.
        forms = [form.replace('"', " ").replace("'", " ") for form in words.forms[first:last]]
        ends = np.array(list(accumulate(map(len, forms))))
        cuts = [piece["end_index"] for piece in sentencex.get_sentence_boundaries("en", "".join(forms))]
        bounds.update((first + ends.searchsorted(cuts, "right")).tolist())
    return np.array(sorted(bounds), dtype=np.int64)


def cut_long_sentences(bounds: Ints, token_offsets: Ints, limit: int) -> Ints:
    """Add bounds until no sentence of several words has more than `limit` tokens.

    `token_offsets[i]` is the number of tokens before word `i`; its last value is the total.
    """
    added = []
    for index in np.flatnonzero(np.diff(token_offsets[bounds]) > limit):
        start, end = bounds[index : index + 2]
        added += [start + cut for cut in fill(token_offsets[start : end + 1], limit)]
    return np.union1d(bounds, np.array(added, dtype=np.int64))


def fill(offsets: Ints, limit: int, first_share: float = 1.0) -> list[int]:
    """Bounds of consecutive groups of items with at most `limit` tokens each, and at least one item.

    `offsets` holds the tokens before each item, then the total. The first group gets `first_share` of the limit.
    """
    cuts = [0]
    room = limit * first_share if offsets[-1] - offsets[0] > limit else limit
    while cuts[-1] < len(offsets) - 1:
        fitting = int(offsets.searchsorted(int(offsets[cuts[-1]] + room), "right")) - 1
        cuts.append(max(fitting, cuts[-1] + 1))
        room = limit
    return cuts


def split_windows(
    sentence_bounds: Ints, token_offsets: Ints, core_tokens: int, context_tokens: int, first_share: float = 1.0
) -> list[Window]:
    """Windows whose cores are whole sentences and tile the text, with context on both sides."""
    cores = sentence_bounds[fill(token_offsets[sentence_bounds], core_tokens, first_share)]
    starts = token_offsets.searchsorted(token_offsets[cores[:-1]] - context_tokens, "left")
    ends = token_offsets.searchsorted(token_offsets[cores[1:]] + context_tokens, "right") - 1
    return [Window(*row) for row in np.stack([starts, cores[:-1], cores[1:], ends], axis=1).tolist()]
