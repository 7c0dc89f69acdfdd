"""The cleaning steps that textbooks put before a bag of words. altext's own readers need none of them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal

from altext.text.tokens import clean

Step = Literal[
    "markup", "links", "lower-case", "accents", "punctuation", "symbols", "spaces", "stop-words", "lemmas"
]

_LINK = re.compile(r"(?:https?://|\bwww\.)\S+", re.IGNORECASE)
_WORD = re.compile(r"\w+")


class _Replacements(dict[int, str]):
    """A table for `str.translate` that asks its rule about each character once."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = replacement = self._rule(chr(code))
        return replacement


# By category, since to a regular expression the vowel signs of Hindi or Thai are not part of a word.
_NO_PUNCTUATION = _Replacements(lambda sign: "" if unicodedata.category(sign)[0] in "PS" else sign)
_LETTERS_ALONE = _Replacements(lambda sign: sign if unicodedata.category(sign)[0] in "LM" else " ")
_NO_ACCENTS = _Replacements(lambda sign: "" if unicodedata.combining(sign) else sign)


def cleaner(steps: Sequence[Step], language: str = "en") -> Callable[[str], str]:
    """The steps, in the order given. `language` is that of the lemmas; stop words are English."""
    functions: dict[Step, Callable[[str], str]] = {
        "markup": clean,
        "links": lambda text: _LINK.sub(" ", text),
        "lower-case": str.lower,
        "accents": lambda text: unicodedata.normalize("NFKD", text).translate(_NO_ACCENTS),
        "punctuation": lambda text: text.translate(_NO_PUNCTUATION),
        "symbols": lambda text: text.translate(_LETTERS_ALONE),
        "spaces": lambda text: " ".join(text.split()),
        "stop-words": _without_stop_words,
        "lemmas": lambda text: _WORD.sub(lambda word: lemma(word[0], language), text),
    }

    def cleaned(text: str) -> str:
        for step in steps:
            text = functions[step](text)
        return text

    return cleaned


@lru_cache(maxsize=2**18)
def lemma(word: str, language: str) -> str:
    """Raises ValueError for a language that has no dictionary."""
    from simplemma import lemmatize

    return lemmatize(word, language)


def _without_stop_words(text: str) -> str:
    stop_words = _stop_words()
    return _WORD.sub(lambda word: "" if word[0].lower() in stop_words else word[0], text)


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)
