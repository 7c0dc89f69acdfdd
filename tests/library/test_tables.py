"""The files that results are written to."""

import csv
import json

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.results.layout import LABEL_COLUMNS, ExportEntry, by_person, result_row
from altext.results.tables import table_file
from altext.sources.seeds import Seeds
from altext.sources.settings import SourceSettings
from altext.text.identity import text_id

ENDINGS = [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".csv.gz"]
PIECES = [*"=+-@'\"\t\r\n ,;1aé😀\x00\x1b<&", "_x000D_", "_x005F_", "#N/A"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
LABELS = st.sampled_from(["good", "Good", "-1", "1.0", "007", "n/a", "=sum", "+", "'@x"])


def write(path, rows, columns=()):
    with table_file(path, columns) as table:
        for row in rows:
            table.add(row)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=40)
@given(st.lists(st.tuples(TEXTS, LABELS), min_size=1, max_size=4, unique_by=lambda pair: text_id(pair[0])))
@example([("=1+1", "=sum"), ("'=1+1", "n/a"), (" - a\r\nlist ", "1.0"), ("_x000D_", "Good"), ("12", "good")])
def test_exported_labels_come_back_unchanged(tmp_path_factory, ending, labels):
    rows = [result_row(ExportEntry(None, text, {"stars": 3}), by_person(label)) for text, label in labels]
    path = write(tmp_path_factory.getbasetemp() / f"labels{ending}", rows, LABEL_COLUMNS)
    assert Seeds(str(path), SourceSettings(label_column="stars", label_map="stars"), ()).labels == labels


def test_a_text_that_starts_like_a_formula_stays_text(tmp_path):
    texts = ["=1+1", "@x", "-2+3", "+cmd", "\t=1", "-1", "-", "café"]
    rows = [{"=name": text} for text in texts]
    with write(tmp_path / "a.csv", rows).open(encoding="utf-8", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["\ufeff'=name", "'=1+1", "'@x", "'-2+3", "'+cmd", "'\t=1", "-1", "-", "café"]
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", rows)).active
    assert [(cell.value, cell.data_type) for (cell,) in sheet] == [(text, "s") for text in ["=name", *texts]]


def test_columns_may_come_late_and_keep_their_types(tmp_path):
    rows = [{"n": 1, "mixed": 1}, {"n": 2.5, "mixed": "a", "tags": ["x"], "big": 10**18 + 1, "yes": True}]
    assert pyarrow.parquet.read_table(write(tmp_path / "a.parquet", rows)).to_pylist() == [
        {"n": 1.0, "mixed": "1", "tags": None, "big": None, "yes": None},
        {"n": 2.5, "mixed": "a", "tags": '["x"]', "big": 10**18 + 1, "yes": True},
    ]
    assert json.loads(write(tmp_path / "a.jsonl", rows).read_text().splitlines()[1]) == rows[1]
    *_, last = openpyxl.load_workbook(write(tmp_path / "a.xlsx", rows)).active.values
    assert last == (2.5, "a", '["x"]', "1000000000000000001", True)


def test_the_users_columns_are_never_overwritten_by_ours():
    own = {"id": 7, "Label": "5", "original_Label": "x", "confidence": "high"}
    assert result_row(ExportEntry("r", "Fine", own), by_person("good")) == {
        "id": 7,
        "text": "Fine",
        "label": "good",
        "label_source": "person",
        "original_original_Label": "5",
        "original_Label": "x",
        "original_confidence": "high",
    }


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("earlier")
    path.chmod(0o600)
    with pytest.raises(AltextError, match="at most 32,767 characters in a cell, and row 2"):
        write(path, [{"text": "short"}, {"text": "x" * 40_000}])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")
    assert write(path, [{"text": "short"}]).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "must name a format"), ("", "is a folder"), ("no/a.csv", "Cannot write")]
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(AltextError, match=message), table_file(tmp_path / name, ()):
        pytest.fail("the work began")
