"""The words that most signal each class."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from altext.text.tokens import clean

WORDS = 12
# How many texts' worth of the overall rates each class starts from.
PRIOR_TEXTS = 20
STANDARD_ERRORS = 1.64
WORD = r"(?u)\b[^\W\d_]{2,}(?:'[^\W\d_]+)?\b"


def signal_words(texts: Sequence[str], labels: Sequence[str]) -> dict[str, list[str]]:
    """By the lower bound of each word's log odds ratio, for the class against the others."""
    counter = CountVectorizer(binary=True, min_df=2, token_pattern=WORD, stop_words=list(ENGLISH_STOP_WORDS))
    try:
        occurs = counter.fit_transform(map(clean, texts))
    except ValueError:
        # No word occurs twice.
        return {}
    words, overall = counter.get_feature_names_out(), np.asarray(occurs.sum(axis=0)).ravel()
    rate, named, signals = overall / (len(texts) + 1), np.array(labels), {}
    for name in dict.fromkeys(labels):
        members = named == name
        inside = np.asarray(occurs[members].sum(axis=0)).ravel()
        # (has the word, lacks it) for the class, and then for the others.
        cells = np.array(
            [inside, members.sum() - inside, overall - inside, (~members).sum() - (overall - inside)]
        ) + PRIOR_TEXTS * np.array([rate, 1 - rate, rate, 1 - rate])
        log_odds = np.log(cells[0] * cells[3] / (cells[1] * cells[2]))
        scores = log_odds - STANDARD_ERRORS * np.sqrt((1 / cells).sum(axis=0))
        signals[name] = [str(words[n]) for n in np.argsort(-scores)[:WORDS] if scores[n] > 0]
    return signals
