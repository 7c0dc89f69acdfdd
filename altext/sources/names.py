"""What the names of columns say about their content."""

import re
import unicodedata

WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


TEXT = _set(
    "text review content body comment message tweet sentence feedback post document utterance phrase sms "
    "verbatim narrative opinion texte texto testo tekst kommentar commentaire comentario avis rezension"
)
REPLY = _set("reply replies response answer translated translation")
RATING = _set("rating star score overall sterne bewertung puntuación")
CLASS = _set("label class sentiment target polarity intent emotion spam klasse classe etiqueta")
TOPIC = _set("category topic tag kategorie catégorie categoría")
ID = _set("id uuid guid")
TIME = _set("time timestamp date datetime created published posted at datum fecha")
# Columns that describe a review's setting. They often have few values, and are never guessed to be labels.
CIRCUMSTANCE = _set(
    "user author name reviewer customer product item app version country city location language lang locale "
    "source channel platform device verified count votes likes helpful year month day split folder url"
)
VERDICTS = _set("positive negative neutral mixed pos neg good bad spam ham")
KNOWN = TEXT | RATING | CLASS | TOPIC | ID | TIME


def words(name: str) -> list[str]:
    """`verified_reviews`, `Verified Review` and `verifiedReviews` have the same two."""
    plain = unicodedata.normalize("NFKC", name)
    found = [word.lower() for word in WORD.findall(re.sub(r" \(.*\)$", "", plain))]
    return [word[:-1] if word.endswith("s") and word[:-1] in KNOWN else word for word in found] or [""]


def is_wholly(name: str, kind: frozenset[str]) -> bool:
    """Such as `rating`, `star_rating` or `reviewRating`, but not `seller_rating`."""
    *qualifiers, last = words(name)
    return last in kind and all(word in kind or word in TEXT for word in qualifiers)


def is_known(name: str) -> bool:
    return is_wholly(name, KNOWN)


def same_name(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()
