import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.sources import read_source
from tests.harness import write_csv

CLEAN = 'text,label\n"Fine, café",good\nDull,bad\n'
ROWS = [("Fine, café", "good"), ("Dull", "bad")]


def read(path, **options):
    return [(row.text, row.label) for row in read_source(str(path), **options)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="reviews.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
        CLEAN.replace("text,label", " Text , LABEL "),
        CLEAN.replace("\n", ",,\n"),
        'label, text\ngood , "Fine, café"\nbad, Dull\n',
        'text,label\n"Fine, café",good\ntext,label\nDull,bad\n',
    ],
)
def test_harmless_differences_read_like_the_clean_file(saved, content):
    assert read(saved(content)) == ROWS


def test_gzip(saved):
    assert read(saved(gzip.compress(CLEAN.encode()), "reviews.csv.gz")) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no reviews"),
        ("text,label\n", "holds no reviews"),
        ("text,label\n,good\n", "Every cell in the column 'text' .* is empty"),
        ("text;label\nDull;bad\n", "no column named 'text'; its first row holds 'text;label'"),
        ("Dull,bad\n", "no column named 'text'"),
        ("text,Text\na,b\n", "two columns named 'text'"),
        (CLEAN + "Fine, really,good\n", "line 4: 3 cells under a header of 2"),
        (CLEAN + "Half a\nline,good\n", "line 4: 1 cells under a header of 2"),
        (CLEAN + '"Never closed,good\nDull,bad\n', "line 4: unexpected end of data"),
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "x" * 100_001 + ",good\n", "line 4: the text has 100,001 characters"),
        (CLEAN + "x" * 200_000 + ",good\n", "line 4: .* under 100,000 characters"),
        ("text,label\n" + "".join(f"a,{n}\n" for n in range(201)), "more than 200 different labels"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_what_cannot_be_read_is_refused_before_any_row_is_given_out(saved, content, message):
    with pytest.raises(AltextError, match=message):
        read_source(str(saved(content)))


def test_a_missing_file_and_a_cut_archive_are_named(saved, tmp_path):
    with pytest.raises(AltextError, match=r"nowhere\.csv is not a file"):
        read_source(str(tmp_path / "nowhere.csv"))
    with pytest.raises(AltextError, match=r"Cannot read .*cut\.csv\.gz"):
        read_source(str(saved(gzip.compress(CLEAN.encode())[:-10], "cut.csv.gz")))


def test_empty_texts_are_skipped_and_counted_and_empty_labels_are_none(saved):
    source = read_source(str(saved("id,text,label\n7,,good\n8,Dull,\n")))
    (row,) = source
    assert (row.text, row.label, row.own_id) == ("Dull", None, "8")
    assert (source.skipped, source.labelled) == (1, 0)


def test_labels_that_look_alike_are_pointed_out(saved):
    source = read_source(str(saved("text,label\na,Good\nb,good.\nc,bad\nd,1\ne,1.0\nf,10\n")))
    assert source.lookalike_classes() == [["1", "1.0"], ["Good", "good."]]


def test_columns_can_be_named(saved):
    path = saved("Body,stars\nDull,1\n")
    assert read(path, text_column="Body", label_column="stars") == [("Dull", "1")]
    with pytest.raises(AltextError, match="no column named 'rating'"):
        read(path, text_column="Body", label_column="rating")


def test_a_shuffle_repeats_under_its_seed_and_rows_keep_their_ids(tmp_path):
    path = str(write_csv(tmp_path / "a.csv", [(f"text {n}", "x") for n in range(50)]))
    plain, shuffled = list(read_source(path)), list(read_source(path, shuffle=True, seed=1))
    assert [row.text for row in plain] == [f"text {n}" for n in range(50)]
    assert shuffled != plain
    assert set(shuffled) == set(plain)
    assert list(read_source(path, shuffle=True, seed=1, limit=5)) == shuffled[:5]
    assert list(read_source(path, shuffle=True, seed=2)) != shuffled


def test_two_files_never_share_an_id(saved):
    first, second = read_source(str(saved(CLEAN))), read_source(str(saved(CLEAN + "More,bad\n", "b.csv")))
    assert not {row.id for row in first} & {row.id for row in second}


@given(st.lists(st.text(min_size=1).filter(lambda text: text.strip()), min_size=1, max_size=5))
def test_any_text_survives_a_round_trip(tmp_path_factory, texts):
    path = write_csv(tmp_path_factory.getbasetemp() / "round-trip.csv", [(text, "x") for text in texts])
    assert [text.lstrip(" ") for text, _ in read(path)] == [text.lstrip(" ") for text in texts]


@pytest.mark.parametrize(("name", "count"), [("imdb", 25_000), ("rotten-tomatoes", 8_530)])
def test_built_in_sources_are_whole_balanced_and_shuffled(name, count):
    labels = [row.label for row in read_source(name)]
    assert labels.count("negative") == labels.count("positive") == count / 2
    assert 30 < labels[:100].count("positive") < 70
