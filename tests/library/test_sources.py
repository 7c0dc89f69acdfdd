"""Tables in text files, as people save them: what is read, what is counted, and what is refused."""

import csv
import gzip
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.sources import read_source
from tests.harness import write_csv

ROWS = [
    ("Fine, café", "good"),
    ("Dull; far too long", "bad"),
    ('They said "wow"', "good"),
    ("Two lines\nof complaint", "bad"),
    ("Worth every penny", "good"),
    ("Never again", "bad"),
]


def table(rows=ROWS, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


CLEAN = table()


def read(path, **options):
    return [(row.text, row.label) for row in read_source(str(path), **options)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="reviews.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


HARMLESS = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "byte order mark before a quote": "\ufeff" + table(header=None, quoting=csv.QUOTE_ALL),
    "CRLF": table(lineterminator="\r\n"),
    "CR": table(lineterminator="\r").replace("Two lines\nof complaint,", '"Two lines\nof complaint",'),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n\n" + table(lineterminator="\n\n,\n  \n"),
    "header in capitals": table(header=(" Text ", " LABEL ")),
    "empty columns": table([(*row, "", "") for row in ROWS], ("text", "label", "", "")),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "Excel's separator line": "sep=;\n" + table(delimiter=";"),
    "spaces after commas": "label, text\n"
    + "".join(f"{b}, {table([[a]], None, quoting=1)}" for a, b in ROWS),
    "title": "Reviews, March\n\n" + table(delimiter=";"),
    "title that is a column's name": "Reviews,\n,\n" + CLEAN,
    "details of the export": "Date,2024-03-01\nComment,By the night shift\n\n" + CLEAN,
    "title above unknown names": "Our survey\n" + table(header=("Q1", "Verdict")),
    "columns that pandas numbered": table([(n, *row) for n, row in enumerate(ROWS)], ("", 0, 1)),
    "no header": table(header=None),
    "no header, label first": table([row[::-1] for row in ROWS], None, delimiter=";"),
    "joined files": table(ROWS[:3]) + "\ufeff" + table(ROWS[3:]),
    "labels typed loosely": table([(ROWS[0][0], " GOOD "), (ROWS[1][0], "Bad."), *ROWS[2:]]),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_harmless_differences_read_like_the_clean_file(saved, kind):
    assert read(path := saved(HARMLESS[kind])) == ROWS
    assert not read_source(path).skipped


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(saved, encoding):
    path = saved(CLEAN.encode(encoding))
    with pytest.raises(AltextError, match="--encoding"):
        read_source(path)
    assert read(path, encoding=encoding) == ROWS


def test_stray_quotes_in_an_unquoted_file_lose_no_row_however_late_they_come(saved):
    rows = [(f"Plain line {n}, and\x85more", str(n % 2)) for n in range(1500)]
    rows += [('"Opens a quote', "1"), ("Between", "0"), ('Closes it"', "1")]
    assert read(saved("".join(f"{text}\t{label}\n" for text, label in rows), "a.txt")) == rows


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Good, but slow", "Cheap, cheerful", "Bad, sadly", "Fine, I suppose", "Loud, very", "So, so"],
        ["It cost 1,000 dollars", "Fine", "Review", "Well; no, not really", '"Quoted" at the start'],
        ["[Spoilers] He dies, at last"],
    ],
)
def test_one_review_a_line_is_not_cut_at_its_commas(saved, lines, name):
    assert read(saved("\n".join(lines), name)) == [(line, None) for line in lines]


@pytest.mark.parametrize("separator", ";\t|")
def test_a_quoted_cell_with_a_separator_on_each_of_its_lines_stays_whole(saved, separator):
    rows = [("Plain", "good"), (f"Cheap{separator} quick\nand clean", "good"), ("Dull", "bad")]
    assert read(saved(table(rows, delimiter=separator))) == rows
    assert read(saved(table([row[::-1] for row in rows], ("label", "text"), delimiter=separator))) == rows


@pytest.mark.parametrize(
    ("header", "separator", "blank"), [(None, "\t", ()), (None, ",", ()), (("Q1", "Verdict"), ",", ("",))]
)
def test_labels_on_a_few_rows_never_stay_in_the_text(saved, header, separator, blank):
    rows = [(f"Review number {n}", None if n % 5 else "ab"[n % 2]) for n in range(60)]
    cells = [(text, label) if label else (text, *blank) for text, label in rows]
    assert read(saved(table(cells, header, delimiter=separator))) == rows


def test_even_a_tiny_file_keeps_plain_verdicts_out_of_its_texts(saved):
    assert read(saved("Great phone, positive\nAwful thing, negative\n")) == [
        ("Great phone", "positive"),
        ("Awful thing", "negative"),
    ]


def test_a_sum_below_the_ratings_is_no_review(saved):
    source = read_source(saved("review,stars\nFine,5\nGood,5\nTotal,5\nTotal,15\n"))
    assert (source.classes, source.skipped) == ({"5": 3}, {"a row of totals": 1})


def test_a_file_that_is_sorted_by_label_is_noticed(tmp_path):
    path = write_csv(tmp_path / "a.csv", [(f"text {n}", "ab"[n // 50]) for n in range(100)])
    assert read_source(path).sorted_by_label
    assert not read_source(path, shuffle=True).sorted_by_label


def test_a_lone_column_keeps_its_quoting_and_loses_its_header(saved):
    assert read(saved(table([row[:1] for row in ROWS], ["Review"]))) == [(text, None) for text, _ in ROWS]


def test_guesses_can_be_overruled(saved):
    assert read(saved("Fine,good\nDull,bad\n"), separator="none") == [("Fine,good", None), ("Dull,bad", None)]
    path = saved("text,label\nDull,bad\n")
    assert len(read(path, header=False, text_column="1")) == 2
    assert read(saved("What~How\nSo dull~bad\n"), separator="~", header=True) == [("So dull", "bad")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no reviews"),
        ("text,label\n", "holds no reviews"),
        ("text,label\n,good\n", "Every cell in the column 'text' .* is empty"),
        ("id,stars\n1,5\n2,4\n", "No column .* looks like the text; it has 'id', 'stars'"),
        (CLEAN + "Fine, really,good\n", "line 9: 3 cells in a table of 2"),
        ("id,text,label\n1,Half a\nline,good\n", "line 3: 2 cells in a table of 3"),
        # Taken for one review a line, this would show the learner its labels.
        (
            "".join(f"Fine {n}{', yes' * (n % 3 // 2)},{'ab'[n % 2]}\n" for n in range(8)),
            "cells in a table of",
        ),
        (CLEAN + '"Never closed,good\nDull,bad\n', "line 9: unexpected end of data"),
        (CLEAN + "x" * 100_001 + ",good\n", "line 9: the text has 100,001 characters"),
        (CLEAN + "x" * 200_000 + ",good\n", "line 9: .* under 100,000 characters"),
        ("text,notes\nDull," + "x" * 100_000, "line 2: the rest of the row has 100,012 bytes"),
        ("x" * 5_000_000, "a line of more than"),
        ("text,label\n" + "".join(f"a,{n}\n" for n in range(201)), "more than 200 different labels"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-10], "Cannot read"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as xlsx"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_what_cannot_be_read_is_refused_before_any_row_is_given_out(saved, content, message):
    with pytest.raises(AltextError, match=message):
        read_source(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(AltextError, match=r"nowhere\.csv is not a file"):
        read_source(str(tmp_path / "nowhere.csv"))


def test_skipped_rows_are_counted_by_reason_and_labels_may_be_missing(saved):
    source = read_source(saved("id,text,label\n7, ,good\n8,Dull,\n9,Slow\n10,Odd,NaN\n,Total,\n"))
    assert [(row.text, row.label, row.meta["id"]) for row in source] == [
        ("Dull", None, "8"),
        ("Slow", None, "9"),
        ("Odd", None, "10"),
    ]
    assert (source.skipped, source.labelled) == ({"empty text": 1, "a row of totals": 1}, 0)
    assert source.first_skipped == {"empty text": 2, "a row of totals": 6}


def test_a_shuffle_is_the_one_that_stored_projects_were_sent_in(tmp_path):
    path = str(write_csv(tmp_path / "a.csv", [(f"text {n}", "x") for n in range(50)]))
    expected = list(read_source(path))
    assert [row.text for row in expected] == [f"text {n}" for n in range(50)]
    random.Random(1).shuffle(expected)
    assert list(read_source(path, shuffle=True, seed=1)) == expected
    assert list(read_source(path, shuffle=True, seed=1, limit=5)) == expected[:5]
    assert list(read_source(path, shuffle=True, seed=2)) != expected


def test_two_files_never_share_an_id(saved):
    first, second = read_source(saved(CLEAN)), read_source(saved(CLEAN + "More,bad\n", "b.csv"))
    assert not {row.id for row in first} & {row.id for row in second}


@given(
    st.lists(
        st.text(st.sampled_from('ab1 ,;|"\t\r\né='), min_size=1).filter(str.strip), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    rows = [(text, "x") for text in texts]
    path.write_bytes(table(rows, delimiter=separator, lineterminator="\r\n").encode())
    assert read(path) == rows


@pytest.mark.parametrize(("name", "count"), [("imdb", 25_000), ("rotten-tomatoes", 8_530)])
def test_built_in_sources_are_whole_balanced_and_shuffled(name, count):
    labels = [row.label for row in read_source(name)]
    assert labels.count("negative") == labels.count("positive") == count / 2
    assert 30 < labels[:100].count("positive") < 70
