import random
import textwrap
from itertools import pairwise

import numpy as np
import pytest

from modeling_spare.segmentation import cut_long_sentences, split_sentences, split_windows, split_words

PIECES = [
    "Mara",
    "é",
    "e\u0301",
    "😀",
    "東京",
    " ",
    "  ",
    "\r\n",
    "\n\n",
    "\t",
    ".",
    '"',
    "’s",
    "3.5",
    "\u200b",
    "\ud83d",
]
NEWS = 'U.S. officials said "Thailand’s army left. It won\'t return." Dr. Oren, 41, paid $1,200 for a well-known map.'


def sentences(text):
    words = split_words(text)
    return ["".join(words.forms[a:b]).strip() for a, b in pairwise(split_sentences(text, words))]


@pytest.mark.parametrize("seed", range(40))
def test_words_hold_every_visible_character_and_sentences_hold_every_word(seed):
    text = "".join(random.Random(seed).choices([*PIECES, "x" * 70], k=seed * 3))
    words = split_words(text)
    pieces = [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]
    assert "".join(pieces) == "".join(text.replace("\u200b", "").replace("\ud83d", "").split())
    bounds = split_sentences(text, words)
    assert (bounds[0], bounds[-1]) == (0, len(pieces))
    assert (np.diff(bounds) > 0).all()


def test_spacing_and_wrapping_change_nothing():
    words = split_words(NEWS)
    tokenised = " ".join(NEWS[start:end] for start, end in zip(words.starts, words.ends, strict=True))
    for text in (tokenised, textwrap.fill(NEWS, 25), textwrap.fill(NEWS, 25).replace("\n", "\r\n")):
        assert split_words(text).forms == words.forms
        assert sentences(text) == sentences(NEWS)


def test_ordinary_spacing_is_rebuilt():
    rebuilt = "".join(split_words("U . S . troops ( 1 , 200 ) didn ’ t re - enter .").forms)
    assert rebuilt == " U.S. troops (1,200) didn't re-enter."


def test_sentences_end_inside_quotes_and_at_blank_lines():
    assert len(sentences(NEWS)) == 3
    assert sentences("A headline\r\n\r\nThe story.") == ["A headline", "The story."]


@pytest.mark.parametrize("seed", range(30))
def test_windows_tile_the_text_within_their_limits(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 300))
    offsets = np.cumsum([0, *rng.integers(1, 5, count)])
    bounds = cut_long_sentences(np.unique([0, count, *rng.integers(0, count, seed)]), offsets, 30)
    windows = split_windows(bounds, offsets, 30, 6, rng.uniform(0.2, 1))
    assert [w.core_start for w in windows] + [count] == [0] + [w.core_end for w in windows]
    for start, core_start, core_end, end in windows:
        assert core_start in bounds
        assert 0 < offsets[core_end] - offsets[core_start] <= 30
        assert offsets[core_start] - offsets[start] <= 6 and offsets[end] - offsets[core_end] <= 6
        assert (start < core_start or start == 0) and (end > core_end or end == count)
