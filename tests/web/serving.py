"""A running page as a script sees it, and records to fill a project with."""

import re

import httpx2

from altext.text.identity import text_id
from altext_services.project.checkpoints import change_scheme
from tests.harness import PATIENCE, eventually


class Server(httpx2.Client):
    def __init__(self, running):
        self.running = running.says(" is at http")
        self.link = re.search(r" is at (\S+)", running.stderr)[1]
        self.port = httpx2.URL(self.link).port
        self.url = f"http://127.0.0.1:{self.port}/"
        super().__init__(base_url=f"{self.url}api/", timeout=PATIENCE, trust_env=False)

    def __enter__(self):
        super().__enter__()
        answered(lambda: self.get("project"))
        return self

    def read(self, path, **parameters):
        return _json(lambda: self.get(path, params=parameters))

    def call(self, path, **body):
        return _json(lambda: self.post(path, json=body))

    def claim(self, annotator, count=1, **more):
        return self.call("queries/claim", annotator=annotator, count=count, **more)["queries"]

    def label(self, annotator, *pairs):
        """Each pair is a text id and its label."""
        return self.call("labels", labels=[{"id": i, "label": c, "annotator": annotator} for i, c in pairs])


def answered(ask):
    """On a busy machine, the model may take longer to load than a request waits."""
    return eventually(lambda: not ((got := ask()).status_code == 503 and "still being" in got.text) and got)


def _json(ask):
    response = answered(ask)
    assert response.status_code == 200, response.text
    return response.json()


def query(text, **more):
    guess = {"label": "good", "probabilities": {"good": 0.7, "bad": 0.3}}
    return {"id": text_id(text), "review": "r", "text": text, "reason": "strategy"} | guess | more


def prepare(project, texts=(), classes=("good", "bad"), **more):
    """As a learner would have left it: each text is a review, and is asked about."""
    change_scheme(project.bus, lambda scheme: scheme.model_copy(update={"classes": tuple(classes)}))
    project.write("reviews", *({"text": text} for text in texts))
    project.write("queries", *(query(text, **more) for text in texts))
