"""The script in docs/http.md, run as it is written."""

import re
import sys

from tests.harness import ROOT
from tests.web.serving import prepare


def test_the_example_answers_every_query(sqlite_project, serve, altext, tmp_path):
    (script,) = re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/http.md").read_text("utf-8"), re.M | re.S)
    (tmp_path / "answer.py").write_text(script)
    prepare(
        sqlite_project,
        [f"{word} film {n}" for n in range(6) for word in ("Awful", "Fine")],
        ["positive", "negative"],
    )
    token = {"ALTEXT_TOKEN": "a-long-enough-token"}
    server = serve("web", *sqlite_project.flags, env=token)
    altext.spawn(sys.executable, "answer.py", server.url[:-1], env=token).ends()
    assert [word["label"] for word in sqlite_project.read("labels")] == ["negative", "positive"] * 6
    assert altext.json("status", *sqlite_project.flags)["pending"] == 0
