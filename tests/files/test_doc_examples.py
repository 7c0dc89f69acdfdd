"""The examples in the docs, run as they are written. A `text` block is what the one before it prints."""

import os
import re

from tests.harness import ALTEXT, ROOT, write_csv
from tests.reviews import labelled_reviews


def examples(page, language):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)
    return [
        (code, printed if following == "text" else None)
        for (kind, code), (following, printed) in zip(blocks, [*blocks[1:], ("", "")], strict=True)
        if kind == language
    ]


def test_the_commands_for_your_own_data(altext, tmp_path):
    ((sample, _),) = examples("your-data.md", "csv")
    (tmp_path / "sample.csv").write_text(sample)
    rows = [
        (f"R{number}", "2024-03-01", text, {"good": 5, "bad": 1}[label], "Leeds")
        for number, (text, label) in enumerate(labelled_reviews(200))
    ]
    write_csv(tmp_path / "reviews.csv", rows, sample.splitlines()[2].split(";"))
    env = {"PATH": f"{ALTEXT.parent}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "100"}
    for script, printed in examples("your-data.md", "sh"):
        output = altext.spawn("sh", "-ec", script, env=env).ends().stdout
        assert printed is None or output.split() == printed.split()
    assert len((tmp_path / "classified.jsonl").read_text().splitlines()) == 4
    assert (tmp_path / "course.png").exists()


def test_the_python_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, printed in examples("python.md", "python"):
        exec(code, names)
        assert capsys.readouterr().out == (printed or "")
    assert names["scores"].mean() > 0.58
    assert len(examples("python.md", "python")[0][0].splitlines()) < 10
