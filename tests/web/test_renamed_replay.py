"""A file that still uses a class's former name."""

from altext_services.project.checkpoints import change_scheme
from tests.harness import write_csv
from tests.reviews import labelled_reviews
from tests.web.serving import prepare


def test_it_is_admitted_learned_and_scored_under_the_new_name(altext, sqlite_project, tmp_path):
    prepare(sqlite_project)
    change_scheme(sqlite_project.bus, lambda scheme: scheme.renaming("good", "fine", ()))
    write_csv(tmp_path / "reviews.csv", labelled_reviews(400))
    report = altext.json("run", "reviews.csv", *sqlite_project.flags, "--close-read", 0)
    assert report["final_accuracy"] > 0.9
    assert {each["label"] for each in sqlite_project.read("predictions")[-50:]} == {"fine", "bad"}
    assert sqlite_project.read("rejects") == []
