"""Which column is which, and what becomes of the labels."""

import random

import pytest

from altext.errors import AltextError
from altext.sources import read_source
from altext.sources.seeds import Seeds
from altext.sources.settings import SourceSettings
from tests.harness import write_csv
from tests.reviews import labelled_reviews

TEXTS = [text for text, _ in labelled_reviews(60)]
CELLS = {
    "text": lambda n, rng: TEXTS[n],
    "long": lambda n, rng: TEXTS[n] * 4,
    "chinese": lambda n, rng: "".join(rng.choices("味道很好送餐太慢了不会再点", k=12)),
    "title": lambda n, rng: f"Visit {n}",
    "stars": lambda n, rng: rng.randint(1, 5),
    "flag": lambda n, rng: rng.randint(0, 1),
    "mood": lambda n, rng: rng.choice(["positive", "negative"]),
    "kind": lambda n, rng: rng.choice(["Home and garden", "Toys", "Books"]),
    "same": lambda n, rng: "positive",
    "real": lambda n, rng: rng.random(),
    "count": lambda n, rng: n,
    "key": lambda n, rng: f"R{rng.getrandbits(40):X}",
    "link": lambda n, rng: f"https://shop.example/{'x' * 200}/{n}",
    "date": lambda n, rng: f"{n % 28 + 1:02}/03/2024 10:15",
    "empty": lambda n, rng: "",
}


@pytest.fixture
def export(tmp_path):
    """A made-up export, from `name=kind of cell` for each column."""

    def make(layout, *, header=True):
        names, kinds = zip(*(column.split("=") for column in layout.split(",")), strict=True)
        rng = random.Random(0)
        rows = [[CELLS[kind](n, rng) for kind in kinds] for n in range(len(TEXTS))]
        return str(write_csv(tmp_path / "a.csv", rows, names if header else rows.pop()))

    return make


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("Id=count,ProductId=key,Score=stars,Time=count,Summary=title,Text=text", "Text,Score,Id,Time"),
        ("reviewerID=key,reviewText=text,overall=stars,summary=title", "reviewText,overall,,"),
        (
            "review_id=key,product_category=kind,star_rating=stars,review_body=text",
            "review_body,star_rating,review_id,",
        ),
        (
            "reviewId=key,userImage=link,content=text,score=stars,at=date,replyContent=long",
            "content,score,reviewId,at",
        ),
        (
            "rating=stars,date=date,variation=kind,verified_reviews=text,feedback=flag",
            "verified_reviews,rating,,date",
        ),
        (
            "tweet_id=key,airline_sentiment=mood,airline_sentiment_confidence=real,text=text",
            "text,airline_sentiment,tweet_id,",
        ),
        (
            "=count,Review Title=title,Review Text=text,Rating=stars,Recommended=flag",
            "Review Text,Rating,column 1,",
        ),
        ("description=long,review=text,category=kind,stars=stars", "review,stars,,"),
        (
            "Ticket ID=count,Subject=title,Description=text,Category=kind,Opened=date",
            "Description,Category,Ticket ID,Opened",
        ),
        (
            "Timestamp=date,What did you think of us?=text,How likely to return?=stars",
            "What did you think of us?,How likely to return?,,Timestamp",
        ),
        ("Datum=date,Sterne=stars,Kommentar=text", "Kommentar,Sterne,,Datum"),
        ("评分=stars,评论=chinese", "评论,评分,,"),
        ("v1=mood,v2=text,=empty,=empty", "v2,v1,,"),
        ("text=text,label=mood,rating=stars", "text,label,,"),
        ("text=text,label=empty,rating=stars", "text,label,,"),
        ("text=text,score=real,country=kind,verified=flag", "text,,,"),
        ("text=text,shelf=kind,gift=flag", "text,,,"),
        ("text=text,shelf=kind,gold=mood", "text,gold,,"),
        ("id=count,tweet=text,mood=same", "tweet,mood,id,"),
        ("comment_text=text,user_id=key", "comment_text,,,"),
    ],
)
def test_columns_are_found_by_name_or_content(export, layout, expected):
    source = read_source(export(layout))
    found = source.columns
    assert [name or "" for name in (found.text, found.label, found.id, found.time)] == expected.split(",")
    assert len(source) == len(TEXTS)
    assert not {found.text, found.label} & set(next(iter(source)).meta or ())


@pytest.mark.parametrize(
    ("layout", "text", "label"),
    [
        ("=flag,=text", 2, 1),
        ("=count,=date,=text,=mood", 3, 4),
        ("=stars,=title,=text", 3, 1),
        ("=text,=same", 1, 2),
    ],
)
def test_without_a_header_content_decides_and_no_row_is_lost(export, layout, text, label):
    source = read_source(export(layout, header=False))
    assert (source.columns.text, source.columns.label) == (f"column {text}", f"column {label}")
    assert sorted(row.text for row in source) == sorted(TEXTS)


@pytest.mark.parametrize(
    ("layout", "message", "flag"),
    [
        (
            "pros=text,cons=text,stars=stars",
            "'pros', 'cons'. Choose one with --text-column",
            {"text_column": "CONS"},
        ),
        ("text=text,Text=text", "'text', 'Text'. Choose one with --text-column", {"text_column": "2"}),
        (
            "text=text,sentiment=mood,rating=stars",
            "'sentiment', 'rating'. Choose one with --label-column",
            {"label_column": "none"},
        ),
    ],
)
def test_a_real_ambiguity_lists_the_candidates_and_the_flag_that_ends_it(export, layout, message, flag):
    with pytest.raises(AltextError, match=message):
        read_source(export(layout))
    assert len(read_source(export(layout), **flag)) == len(TEXTS)


def test_the_label_can_never_be_the_text(export):
    with pytest.raises(AltextError, match="both the text and the label"):
        read_source(export("body=text,label=mood"), text_column="label", label_column="label")
    with pytest.raises(AltextError, match="no column named 'rating'; it has 'body', 'label'"):
        read_source(export("body=text,label=mood"), label_column="rating")


@pytest.fixture
def labels(tmp_path):
    def read(cells, **settings):
        path = write_csv(tmp_path / "a.csv", [("A text", cell) for cell in cells])
        return [row.label for row in read_source(str(path), **settings)]

    return read


def test_one_class_has_one_spelling(labels):
    assert labels(["1.0", "1", " 1 ", "+1", "1,0", "10", "1.5", "-1.0"]) == [*"11111", "10", "1.5", "-1"]
    assert labels(["SPAM", "Spam", "Spam ", "ham", "none", "#N/A"]) == [*["Spam"] * 3, "ham", "none", None]


@pytest.mark.parametrize(
    "rules",
    [
        "stars",
        "1-2=negative,4-5=positive",
        "1=negative, 2=negative, 3=, 4=positive, 5=positive",
        "1,2=negative;4,5=positive",
        {"1-2": "negative", "3": "", "4-5": "positive"},
    ],
)
def test_stars_become_classes(labels, rules):
    found = labels(["1", "2.0", "3", "", "4 stars", "5.0 out of 5", "★★★★☆"], label_map=rules)
    assert found == ["negative", "negative", None, None, "positive", "positive", "positive"]


def test_a_label_map_that_does_not_fit_is_refused(labels):
    with pytest.raises(AltextError, match="for 1 to 5 stars, and one label is '9'"):
        labels(["4", "9"], label_map="stars")
    with pytest.raises(AltextError, match="fits no label"):
        labels(["good"], label_map="stars")
    for rules in ("1-2", "1=a,2", "1=a,1=b", "1=a 2=b"):
        with pytest.raises(AltextError, match="label_map"):
            labels(["1"], label_map=rules)


def test_seeds_take_the_flags_of_the_source_only_where_they_need_them(tmp_path):
    settings = SourceSettings(text_column="cons", label_column="stars", label_map="stars")
    rows = [("Cheap and quick", "Cold and late", 1), ("Warm and kind", "Loud at night", 3)]
    part = write_csv(tmp_path / "part.csv", rows, ("pros", "cons", "stars"))
    assert Seeds(str(part), settings, ()).labels == [("Cold and late", "negative")]
    own = write_csv(tmp_path / "own.csv", [("Fine", "negative"), ("Dull", ""), ("fine", "Positive")])
    assert Seeds(str(own), settings, ("negative", "positive")).labels == [("fine", "positive")]


def test_a_models_own_guesses_are_never_seeds(tmp_path):
    rows = [("Fine", "good", "person"), ("Dull", "good", "model")]
    path = write_csv(tmp_path / "predictions.csv", rows, ("text", "label", "label_source"))
    assert Seeds(str(path), SourceSettings(), ()).labels == [("Fine", "good")]
