"""From texts and searches to what SQLite's full-text index takes."""

import re

MOST_TERMS = 12
LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
# Thai, kana and Chinese put no spaces between words, so each letter is indexed as one.
UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff])")
TERM = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')


def searchable(text: str) -> str:
    text = LINE_BREAK.sub(" ", text.replace("\0", " "))
    return text if text.isascii() else UNSPACED.sub(r" \1 ", text)


def match_expression(search: str) -> str | None:
    """Every word or "quoted phrase" must occur, and none that follows a minus. The rest is no syntax.

    None if the search asks for no word.
    """
    wanted: list[str] = []
    unwanted: list[str] = []
    for minus, phrase, word in TERM.findall(search)[:MOST_TERMS]:
        if any(letter.isalnum() for letter in phrase or word):
            (unwanted if minus else wanted).append(f'"{searchable(phrase or word)}"')
    return " NOT ".join([f"({' AND '.join(wanted)})", *unwanted]) if wanted else None
