"""The built wheel, installed by plain pip in an environment of its own and used away from the checkout."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.harness import Commands, ask, eventually, write_csv
from tests.reviews import labelled_reviews

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with Commands(folder) as commands:
        for command in (
            (sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT),
            (sys.executable, "-m", "venv", "env"),
        ):
            commands.spawn(*command).ends()
        wheel, lock = next(folder.glob("altext-*.whl")), ROOT / "requirements.lock"
        pip = commands.spawn(folder / "env/bin/pip", "install", "--no-compile", "-c", lock, f"{wheel}[demo]")
        assert pip.process.wait() == 0, pip.stderr
    return folder / "env/bin/altext"


def test_the_demo_runs(altext, installed):
    demo = altext.spawn(installed, "demo", "--limit", 500, "--close-read", 0, "--port", 0, "--json").ends()
    assert json.loads(demo.stdout)["accuracy"] > 0.6


def test_the_page_comes_with_all_its_files(altext, installed):
    web = altext.spawn(installed, "web", "--port", 0)
    port = eventually(lambda: re.search(r"http://127.0.0.1:(\d+)", web.stderr))[1]
    static = ROOT / "services/altext_services/web/static"
    for file in filter(Path.is_file, static.rglob("*")):
        assert ask(port, f"/{file.relative_to(static)}") == (200, file.read_text())


def test_the_bundled_studies_are_there_and_one_runs(altext, installed, tmp_path):
    listed = altext.spawn(installed, "study").ends().stdout
    assert all(file.stem in listed for file in (ROOT / "configs/studies").glob("*.yaml"))
    source = write_csv(tmp_path / "reviews.csv", labelled_reviews(300))
    options = ("--source", source, "--seeds", 1, "--only", "textbook", "--jobs", 1, "--out", "out")
    altext.spawn(installed, "study", "2-pool", *options).ends()
    assert "textbook" in (tmp_path / "out/report.html").read_text()
