"""Tokens, the skim reader and the close reader, on the real model."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from altext.model.parameters import DEFAULTS
from altext.text.close import CloseReader
from altext.text.documents import documents_of, skimmed
from altext.text.identity import text_id
from altext.text.skim import SkimReader
from altext.text.tokens import clean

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
    documents, tokens = (
        documents_of(texts, reader.read(texts)),
        model.tokeniser.encode(list(map(clean, texts))),
    )
    for text, ids, single in zip(texts, tokens, (skimmed([each]) for each in documents), strict=True):
        grams, alone = single.grams.tolist(), reader.read([text])
        assert grams == alone.grams.tolist()
        assert len(set(grams)) == len(grams)
        assert {gram for gram in grams if gram < model.tokeniser.size} == set(ids.tolist())
        assert len(grams) - len(set(ids.tolist())) == pytest.approx(len(set(pairwise(ids.tolist()))), abs=1)
        table, scales = model.table
        total = (table[np.unique(ids)] * scales[np.unique(ids), None]).sum(axis=0)
        assert np.allclose(single.embeddings[0], total / (np.linalg.norm(total) + 1e-9), atol=1e-4)


def test_markup_is_dropped_but_comparisons_stay(encoder):
    texts = ["good<br /><b>film</b>", "good film", "1 < 2 > 0"]
    batch, vectors = encoder.skim(texts), encoder.read_closely(texts)
    assert (batch.keys[0], vectors[0].tolist()) == (batch.keys[1], vectors[1].tolist())
    assert batch.lengths[2] == 5 + 4


@pytest.mark.parametrize("pair", [("👍", "😡"), ("ดีมาก", "แย่มาก"), ("糟糕", "优秀")])
def test_characters_that_the_tokenizer_lacks_still_differ(model, pair):
    first, second = (SkimReader(model).read([text]) for text in pair)
    assert model.tokeniser.unknown in model.tokeniser.encode(pair)[0]
    assert set(first.grams.tolist()) != set(second.grams.tolist())
    assert first.keys != second.keys


def test_both_readers_put_like_near_like(encoder):
    texts = ["a wonderful film", "an excellent movie", "my card payment bounced"]
    for film, movie, card in (encoder.skim(texts).embeddings, encoder.read_closely(texts)):
        assert film @ movie > film @ card + 0.05


def test_a_long_review_is_read_at_its_start_and_its_end(model):
    start, end = "the first part " * 50, " the last part" * 70
    texts = [start + "awful" + end, start + "great" + end, "so " + start + end, start + end + " no"]
    one, other_middle, other_start, other_end = CloseReader(model, None).read(texts)
    assert np.array_equal(one, other_middle)
    assert not np.array_equal(one, other_start)
    assert not np.array_equal(one, other_end)


def test_a_texts_vector_is_the_same_in_any_company(model):
    texts = [f"{'very ' * (number % 7)}good film number {number}" for number in range(40)]
    reader = CloseReader(model, None)
    assert np.array_equal(reader.read(texts), np.vstack([reader.read([text]) for text in texts]))


def test_a_cache_entry_is_used_unless_it_is_damaged(model):
    cache = {}
    reader = CloseReader(model, cache)
    vectors = reader.read(["a fine film", "a dull film"])
    (first, entry), (_, other) = cache.items()
    cache[first] = other
    assert np.array_equal(reader.read(["a fine film"])[0], vectors[1])
    cache[first] = entry[:-4] + b"\xff\xff\xff\x7f"
    assert np.array_equal(reader.read(["a fine film"])[0], vectors[0])


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("The waiter was friendly, and the soup was as good as we remembered.", False),
        ("Die Bedienung war freundlich, und die Knödel schmeckten unvergesslich.", True),
        ("อาหารอร่อยมาก พนักงานบริการดี", True),
    ],
)
def test_a_language_that_the_model_does_not_know_falls_into_fragments(encoder, text, is_foreign):
    known, unknown = DEFAULTS.sample.fragment_shares
    share = encoder.fragment_share([text])
    assert share > (known + unknown) / 2 if is_foreign else share < known


def test_a_texts_id_ignores_case_spacing_and_how_accents_are_encoded():
    assert text_id("  Café\n au LAIT ") == text_id("café au lait") != text_id("cafe au lait")
