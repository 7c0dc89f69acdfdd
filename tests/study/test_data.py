import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from altext.errors import AltextError
from altext.sources.settings import SourceSettings
from altext.study.data import divide, read_dataset
from altext.study.setup import Division
from tests.harness import write_csv
from tests.reviews import labelled_reviews


def read(folder, rows, header=("text", "label"), **settings):
    return read_dataset(
        str(write_csv(folder / "r.csv", rows, header)), SourceSettings(**settings), timed=True
    )


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    rows = [(f"review number {number}", "rare" if number < 12 else "usual") for number in range(60)]
    return read(tmp_path_factory.mktemp("skewed"), rows)


def test_repeats_and_unlabelled_rows_are_left_out_and_counted(tmp_path):
    rows = labelled_reviews(20)
    data = read(tmp_path, [*rows, *((text.upper(), label) for text, label in rows[:5]), ("Unrated one", "")])
    assert len(data.texts) == 20
    assert data.notes == (
        "Left out: 5 row(s) that repeat an earlier text.",
        "Left out: 1 row(s) that have no label.",
    )


def test_a_limit_samples_a_sorted_file_throughout(tmp_path):
    rows = sorted(labelled_reviews(200), key=lambda row: row[1])
    data = read(tmp_path, rows, limit=40)
    assert data.classes == ("bad", "good")
    assert [rows[place - 1] for place in data.places] == [
        (text, data.classes[label]) for text, label in zip(data.texts, data.labels, strict=True)
    ]


@given(st.floats(0.1, 0.9), st.sampled_from(["natural", "balanced"]), st.integers(0, 99))
def test_a_split_shares_no_row(skewed, share, balance, seed):
    train, test = divide(skewed, Division(test=share, balance=balance), seed)
    rows = [*train, *test]
    assert len(set(rows)) == len(rows)
    assert np.bincount(skewed.labels[rows]).tolist() == [12, 12 if balance == "balanced" else 48]
    assert len(test) == round(share * len(rows))


def test_balanced_classes_are_balanced_in_both_parts(skewed):
    splits = [divide(skewed, Division(test=0.5, balance="balanced"), seed) for seed in range(50)]
    assert np.mean([skewed.labels[split.test].mean() for split in splits]) == pytest.approx(0.5, abs=0.08)


def test_file_order_tests_on_the_end(skewed):
    train, test = divide(skewed, Division(order="file"), 0)
    assert skewed.places[[*train, *test]].tolist() == list(range(1, 61))


@pytest.mark.parametrize("spelling", ["2018-{1:02}-{0:02}", "{0:02}/{1:02}/2018", "{1}/{0}/18", "{0}-{2}-18"])
def test_time_order_reads_the_dates_that_people_write(tmp_path, spelling):
    days = [
        (day, month, name) for month, name in ((4, "Apr"), (5, "May"), (7, "Jul")) for day in (2, 6, 9, 20)
    ]
    rows = [(f"review {n}", "ab"[n % 2], spelling.format(*day)) for n, day in enumerate(days)]
    data = read(tmp_path, rows[::-1], ("text", "label", "date"))
    assert data.texts_of(np.concatenate(divide(data, Division(order="time"), 0))) == [row[0] for row in rows]


def test_a_cell_that_is_no_time_is_named(tmp_path):
    rows = [(*row, "2018-01-01") for row in labelled_reviews(20)] + [("Late", "bad", "soon")]
    with pytest.raises(AltextError, match="holds 'soon', which is not a time"):
        read(tmp_path, rows, ("text", "label", "date"))


def test_a_folder_keeps_its_own_split(tmp_path):
    for number, (text, label) in enumerate(labelled_reviews(30)):
        (folder := tmp_path / ("test" if number < 9 else "train") / label).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(text)
    data = read_dataset(str(tmp_path), SourceSettings())
    test = divide(data, Division(own_split=True), 3).test
    assert set(data.texts_of(test)) == {text for text, _ in labelled_reviews(9)}
