import numpy as np
import pytest

from altext.study.cleaning import cleaner
from altext.study.vectorisers import CooccurrenceEmbedding


@pytest.mark.parametrize(
    ("step", "text", "cleaned"),
    [
        ("markup", "Fine.<br />Really, 1 < 2", "Fine. Really, 1 < 2"),
        ("links", "See https://example.org/a?b=1 or WWW.example.org now", "See or now"),
        ("lower-case", "GREAT Film", "great film"),
        ("accents", "Café naïve", "Cafe naive"),
        ("punctuation", "It's “good”, 10/10!", "Its good 1010"),
        ("symbols", "@user #1 flight 👍 isn't late", "user flight isn t late"),
        ("symbols", "अच्छी फ़िल्म!", "अच्छी फ़िल्म"),
        ("stop-words", "The film and its theme", "film theme"),
        ("lemmas", "the flights were delayed", "the flight be delay"),
    ],
)
def test_each_cleaning_step(step, text, cleaned):
    assert cleaner([step, "spaces"])(text) == cleaned


def test_steps_apply_in_the_order_given():
    assert cleaner(["links", "symbols", "spaces"])("at http://a.example") == "at"
    assert cleaner(["symbols", "links", "spaces"])("at http://a.example") == "at http a example"


def test_words_that_keep_the_same_company_get_close_vectors():
    texts = [f"{pet} chased toy" for pet in ("cat", "dog")] + [f"{it} fell sharply" for it in ("yen", "euro")]
    cat, dog, yen = CooccurrenceEmbedding(dimensions=6).fit(texts * 3).transform(["cat", "dog", "yen"])
    assert cat @ dog > 0.99 > 0.5 > cat @ yen


def test_words_of_different_texts_do_not_cooccur():
    embedding = CooccurrenceEmbedding(window=2).fit(["aa bb cc dd", "ee ff"])
    pairs = np.argwhere(np.triu(embedding._cooccurrences(["aa bb cc dd", "ee ff"]).toarray()))
    assert pairs.tolist() == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3], [4, 5]]
    assert np.isfinite(embedding.transform(["", "unknown"])).all()
