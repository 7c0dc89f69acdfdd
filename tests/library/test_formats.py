"""JSON, Parquet, workbooks, fastText lines, folders and pipes."""

import gzip
import json
import os
import threading
import tracemalloc
from collections import Counter
from datetime import datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.sources import Source, read_source
from altext.sources.settings import SourceSettings
from tests.harness import write_csv

RECORDS = [
    {"review": "Fine, café", "stars": 5},
    {"review": "Dull and long", "stars": 1.0},
    {"review": "No idea", "stars": None},
]
ROWS = [("Fine, café", "5"), ("Dull and long", "1"), ("No idea", None)]
COLUMNS = {name: [record[name] for record in RECORDS] for name in RECORDS[0]}


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def written(text):
    return lambda path: path.write_text(text, encoding="utf-8")


FORMATS = {
    "lines.jsonl": written("\ufeff" + json_lines(RECORDS).replace("\n", "\r\n\r\n")),
    "lines-with-nan.json": written(json_lines(RECORDS).replace("null", "NaN")),
    "nested.jsonl": written(
        json_lines({"review": {"body": r["review"], "stars": r["stars"]}} for r in RECORDS)
    ),
    "list.json": written("\ufeff" + json.dumps(RECORDS, indent=1)),
    "wrapped.json": written(json.dumps({"pages": [{"n": 1}], "data": {"reviews": RECORDS}})),
    "columns.json": written(json.dumps(COLUMNS)),
    "pandas.json": written(json.dumps({name: dict(enumerate(cells)) for name, cells in COLUMNS.items()})),
    "by-id.json": written(json.dumps({f"r{n}": record for n, record in enumerate(RECORDS)})),
    "pretty.jsonl": written("\n".join(json.dumps(record, indent=1) for record in RECORDS)),
    "fasttext.txt": written("__label__5 Fine, café\nDull and long __label__1\n\nNo idea\n"),
    "table.parquet": lambda path: pyarrow.parquet.write_table(pyarrow.table(COLUMNS), path),
    "book.xlsx": lambda path: workbook(
        path,
        About=[["Made in March"]],
        Data=[["Title"], [], list(COLUMNS), *(list(r.values()) for r in RECORDS)],
    ),
}


def read(path, **options):
    return [(row.text, row.label) for row in read_source(str(path), **options)]


def piped(tmp_path, write):
    os.mkfifo(pipe := tmp_path / "pipe")

    def feed():
        with pipe.open("wb", buffering=0) as file:
            write(file)

    threading.Thread(target=feed, daemon=True).start()
    return str(pipe)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_rows_from_a_file_a_gzip_or_a_pipe(tmp_path, name):
    FORMATS[name](path := tmp_path / name)
    assert read(path) == ROWS
    (packed := tmp_path / f"{name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert read(packed) == ROWS
    assert read(piped(tmp_path, lambda file: file.write(path.read_bytes()))) == ROWS


@pytest.mark.parametrize("name", ["list.json", "lines.jsonl", "table.parquet", "book.xlsx"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    FORMATS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(AltextError, match=f"{name}.*(not valid JSON|whole)"):
        read(path)


def test_other_cells_keep_their_types_as_far_as_json_can(tmp_path):
    cells = {
        "text": ["Fine"],
        "n": [3],
        "odd": [float("nan")],
        "tags": [["a", "b"]],
        "at": [datetime(2024, 3, 1, 9)],
    }
    pyarrow.parquet.write_table(pyarrow.table(cells), path := tmp_path / "a.parquet")
    (row,) = read_source(str(path))
    assert row.meta == {"n": 3, "odd": None, "tags": ["a", "b"], "at": "2024-03-01T09:00:00"}


@pytest.mark.parametrize(
    ("late", "label"), [({"label": "good"}, "good"), ({"gold": {"sentiment": "good"}, "rating": 5}, "5")]
)
def test_a_label_that_first_appears_late_is_still_a_label(tmp_path, late, label):
    (path := tmp_path / "a.jsonl").write_text(
        json_lines([{"text": "Early"}] * 1500 + [{"text": "Late"} | late])
    )
    *_, last = read_source(str(path))
    assert last.label == label
    assert not {"label", "rating"} & set(last.meta or ())


def test_a_fasttext_label_that_comes_late_never_stays_in_the_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("No label yet\n" * 1500 + "__label__good Late\n")
    *_, last = read_source(path)
    assert (last.text, last.label, last.label_cell, last.meta) == ("Late", "good", "good", None)


CELLS = st.sampled_from(["Fine", " good ", "1.0", "Total", "text", "", " ", None, 5, 2.5, True, ["a"]])


@settings(max_examples=40)
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@given(st.dictionaries(st.integers(0, 349), st.tuples(CELLS, CELLS, CELLS), max_size=3))
def test_rows_read_in_blocks_are_those_read_one_by_one(tmp_path_factory, name, odd):
    rows = [odd.get(n, (f"Review {n}", n % 2, f"r{n}")) for n in range(350)]
    path, header = tmp_path_factory.getbasetemp() / name, ("text", "label", "note")
    if name == "a.csv":
        write_csv(path, rows, header)
    else:
        path.write_text(json_lines(dict(zip(header, row, strict=True)) for row in rows))
    source = read_source(path)
    in_blocks, source.table.blocks = list(source), None
    assert in_blocks == list(source)
    assert Counter(row.label for row in in_blocks if row.label) == source.classes
    blank = sum(name == "a.csv" and not any(str(c or "").strip() for c in row) for row in rows)
    assert len(in_blocks) + source.skipped.total() + blank == len(rows)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@pytest.mark.parametrize(("column", "size"), [("text", 100_001), ("label", 201), ("note", 99_001)])
def test_a_limit_holds_deep_in_a_file(tmp_path, name, column, size):
    records = [{"text": f"Review {n}", "label": "good", "note": ""} for n in range(1500)]
    records[1250][column] = "x" * size
    if name == "a.csv":
        write_csv(tmp_path / name, [record.values() for record in records], records[0])
    else:
        (tmp_path / name).write_text("\n" + json_lines(records))
    with pytest.raises(AltextError, match=r"line 1252: .* the limit is"):
        read_source(tmp_path / name)


def test_several_labels_on_one_review_are_refused(tmp_path):
    (path := tmp_path / "a.txt").write_text("__label__a One\n__label__a __label__b Two\n")
    with pytest.raises(AltextError, match="line 2: a review has one label"):
        read(path)


def test_two_sheets_of_reviews_need_a_choice(tmp_path):
    workbook(path := tmp_path / "a.xlsx", May=[["text"], ["Fine"]], June=[["text"], ["Dull"]])
    with pytest.raises(AltextError, match=r"'May', 'June'\. Choose one with --sheet"):
        read(path)
    assert read(path, sheet="june") == [("Dull", None)]


def test_a_folder_of_tables_is_not_taken_for_reviews(tmp_path):
    write_csv(tmp_path / "a.csv", ROWS)
    with pytest.raises(AltextError, match=r"Skipped 1: not a text file.* name its file"):
        read(tmp_path)


def test_a_folder_for_each_class_is_mixed_and_no_cell_gives_the_class_away(tmp_path):
    for folder in ("train/pos", "train/neg", "train/unsup", "test/pos", "test/neg"):
        (tmp_path / folder).mkdir(parents=True)
        for number in range(20):
            (tmp_path / folder / f"{number}.txt").write_text(f"A review, number {number}\n")
    for stray in ("README", "train/urls_pos.txt", "train/pos/.DS_Store", "train/pos/cover.jpg"):
        (tmp_path / stray).write_bytes(b"\xff")

    source = read_source(str(tmp_path))
    assert (len(source), source.classes) == (100, {"neg": 40, "pos": 40})
    assert source.skipped == {"not in a class's folder": 2, "not a text file": 1}
    assert {row.label for row in list(source)[:20]} == {"pos", "neg", None}
    assert not any(name in str(row.meta) for row in source for name in ("pos", "neg"))
    assert read_source(str(tmp_path / "train")).classes == {"neg": 20, "pos": 20}
    assert read_source(str(tmp_path / "test/pos")).labelled == 0
    (tmp_path / "test/pos/0.txt").write_text("Edited")
    assert read_source(str(tmp_path)).digest != source.digest


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (b"text,label\nOne,good\n", b"too,many,cells\nTwo,bad\n"),
        (b"text,label\nOne,good\n", b'"Stray" quotes,bad\nTwo,bad\n'),
        (b'{"text": "One"}\n', b'{"cut\n{"text": "Two"}\n'),
        (b'{"review": {"body": "One", "stars": 5}}\n', b'{"cut\n{"review": {"body": "Two"}}\n'),
    ],
)
def test_a_followed_pipe_gives_each_row_as_it_comes_and_outlasts_a_bad_one(tmp_path, first, later):
    taken = threading.Event()

    def write(file):
        file.write(first)
        if taken.wait(60):
            file.write(later)

    source = Source(piped(tmp_path, write), SourceSettings(), follow=True)
    rows = iter(source)
    assert next(rows).text == "One"
    taken.set()
    assert [row.text for row in rows] == ["Two"]
    assert (len(source), source.skipped.total()) == (2, 1)


def test_a_pipe_that_never_pauses_is_followed_too(tmp_path):
    taken, sent = threading.Event(), []

    def write(file):
        while len(sent) < 1000 and not taken.wait(0.05):
            sent.append(file.write(b"One more review\n"))

    rows = iter(Source(piped(tmp_path, write), SourceSettings(), follow=True))
    assert next(rows).text == "One more review"
    taken.set()
    assert 1 + sum(1 for _ in rows) == len(sent) < 1000


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_memory_does_not_grow_with_the_file(tmp_path, name, shuffle):
    path, records = tmp_path / name, [{"text": f"{n} " + "word " * 2000, "label": "a"} for n in range(3000)]
    if name == "a.csv":
        write_csv(path, [record.values() for record in records])
    else:
        path.write_text(json_lines(records) if name == "a.jsonl" else json.dumps(records))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_source(str(path), shuffle=shuffle)) == len(records)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()
