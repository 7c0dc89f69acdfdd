"""Tokens, the skim reader and the close reader, on the real model."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from altext.text.close import CloseReader
from altext.text.identity import text_id
from altext.text.skim import SkimReader

ASCII = st.text(st.characters(max_codepoint=127), max_size=300)
MIXED = st.lists(ASCII | st.text(max_size=5) | st.just("a fine film " * 20), max_size=6).map(" ".join)


@pytest.fixture(scope="module")
def plain_tokenizer(model):
    return Tokenizer.from_file(model.folder / "tokenizer.json").compile()


@given(text=MIXED)
@example(text="A\x00B\x0bC\x1cD\x7fE\tF [SEP] " * 20 + "Café́ ΟΔΟΣ 好")
def test_the_short_cuts_give_the_tokenizers_own_ids(model, plain_tokenizer, text):
    expected = plain_tokenizer.encode(
        text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
    )
    assert model.tokeniser.encode([text])[0].tolist() == expected.ids


@given(texts=st.lists(ASCII, min_size=1, max_size=5))
def test_a_review_holds_each_word_and_pair_once_whatever_its_neighbours(model, texts):
    reader = SkimReader(model)
    batch, tokens = reader.read(texts)
    for text, ids, single in zip(texts, tokens, batch.singles(range(len(texts))), strict=True):
        grams, alone = single.grams.tolist(), reader.read([text])[0]
        assert grams == alone.grams.tolist()
        assert len(set(grams)) == len(grams)
        assert {gram for gram in grams if gram < model.tokeniser.size} == set(ids.tolist())
        assert len(grams) - len(set(ids.tolist())) == pytest.approx(len(set(pairwise(ids.tolist()))), abs=1)
        table, scales = model.table
        total = (table[np.unique(ids)] * scales[np.unique(ids), None]).sum(axis=0)
        assert np.allclose(single.meanings[0], total / (np.linalg.norm(total) + 1e-9), atol=1e-4)


def test_markup_is_dropped_but_comparisons_stay(model):
    _, (marked, plain, comparison) = SkimReader(model).read(
        ["good<br /><b>film</b>", "good film", "1 < 2 > 0"]
    )
    assert marked.tolist() == plain.tolist()
    assert len(comparison) == 5


@pytest.mark.parametrize("pair", [("👍", "😡"), ("ดีมาก", "แย่มาก"), ("糟糕", "优秀")])
def test_characters_that_the_tokenizer_lacks_still_differ(model, pair):
    batch, tokens = SkimReader(model).read(pair)
    first, second = batch.singles([0, 1])
    assert model.tokeniser.unknown in tokens[0]
    assert set(first.grams.tolist()) != set(second.grams.tolist())
    assert batch.keys[0] != batch.keys[1]


def test_both_readers_put_like_near_like(model):
    batch, tokens = SkimReader(model).read(
        ["a wonderful film", "an excellent movie", "my card payment bounced"]
    )
    for film, movie, card in (batch.meanings, CloseReader(model, None).read(tokens)):
        assert film @ movie > film @ card + 0.05


def test_a_long_review_is_read_at_its_start_and_its_end(model):
    start, end = "the first part " * 50, " the last part" * 70
    texts = [start + "awful" + end, start + "great" + end, "so " + start + end, start + end + " no"]
    one, other_middle, other_start, other_end = CloseReader(model, None).read(model.tokeniser.encode(texts))
    assert np.array_equal(one, other_middle)
    assert not np.array_equal(one, other_start)
    assert not np.array_equal(one, other_end)


def test_a_damaged_cache_entry_is_computed_again(model):
    cache, tokens = {}, model.tokeniser.encode(["a fine film"])
    reader = CloseReader(model, cache)
    vector = reader.read(tokens)[0]
    assert np.array_equal(reader.cached(tokens[0]), vector)
    ((key, entry),) = cache.items()
    cache[key] = entry[:-4] + b"\xff\xff\xff\x7f"
    assert reader.cached(tokens[0]) is None
    assert np.array_equal(reader.read(tokens)[0], vector)


def test_a_texts_id_ignores_case_spacing_and_how_accents_are_encoded():
    assert text_id("  Café\n au LAIT ") == text_id("café au lait") != text_id("cafe au lait")
