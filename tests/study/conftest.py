import pytest
import yaml

from altext.study.config import load_study
from altext.study.runs.runner import run_study
from tests.harness import write_csv
from tests.reviews import labelled_reviews


@pytest.fixture
def study_file(tmp_path):
    """Write a study, on made-up reviews unless it is given rows."""

    def write(rows=None, header=("text", "label"), **keys):
        write_csv(tmp_path / "reviews.csv", rows or labelled_reviews(120), header)
        classic = {"source": "reviews.csv", "seeds": 1, "representation": "tfidf", "classifier": "logistic"}
        (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump(classic | keys, sort_keys=False))
        return path

    return write


@pytest.fixture
def run(study_file, tmp_path):
    def run_one(*rows, **keys):
        return run_study(load_study(str(study_file(*rows, **keys))), tmp_path / "runs", jobs=1)

    return run_one
