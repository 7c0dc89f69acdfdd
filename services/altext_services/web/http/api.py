"""The HTTP API. Each function's name and docstring are its entry in the OpenAPI document."""

import asyncio
import shutil
import tempfile
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from altext.messages import PredictionRecord
from altext_services.project.export_files import Exported
from altext_services.timer import Timer
from altext_services.web import shapes
from altext_services.web.dashboard.figures import Figures
from altext_services.web.labeling import lists
from altext_services.web.refusal import Refusal
from altext_services.web.shapes import MOST_CARDS, MOST_ITEMS
from altext_services.web.site import Site

POLL_SECONDS = 0.03
Limit = Annotated[int, Query(ge=1, le=MOST_CARDS)]
Before = Annotated[int | None, Query(ge=0, lt=2**62, description="The `next` of the page before.")]
Wait = Annotated[float, Query(ge=0, le=30, description="Seconds to wait for what is not there yet.")]
Format = Literal["csv", "tsv", "xlsx", "jsonl", "parquet"]


def stream_routes(site: Site) -> APIRouter:
    routes = APIRouter(tags=["reviews"])

    @routes.post("/reviews")
    def submit_reviews(body: shapes.Reviews) -> shapes.Accepted:
        """Answers once the bus has them all. A learner then predicts each, and may ask for its label."""
        return shapes.Accepted(ids=site.submit(body.reviews))

    @routes.get("/predictions")
    async def get_predictions(
        ids: Annotated[list[str] | None, Query(alias="id", max_length=MOST_ITEMS)] = None,
        after: Annotated[str, Query(pattern=r"^(\d{1,18}(\.\d{1,18})*)?$")] = "",
        limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 100,
        wait: Wait = 0,
    ) -> shapes.Predictions:
        """The predictions that were made on arrival: for each `id` that has one, or all of them in pages."""
        patience = Timer(wait)
        while True:
            found = await (
                run_in_threadpool(by_id, ids) if ids else run_in_threadpool(following, after, limit)
            )
            if len(found.predictions) >= (len(ids) if ids else 1) or patience.expired:
                return found
            await asyncio.sleep(POLL_SECONDS)

    def by_id(ids: list[str]) -> shapes.Predictions:
        return shapes.Predictions(predictions=list(filter(None, map(site.index.predictions.of, ids))))

    def following(after: str, limit: int) -> shapes.Predictions:
        positions = dict.fromkeys(site.prediction_partitions, 0)
        positions |= zip(positions, map(int, after.split(".") if after else []), strict=False)
        made = site.index.predictions.following(positions, limit)
        positions |= {each.partition: each.offset + 1 for each in made}
        predictions = [PredictionRecord.decode(each.value) for each in made]
        return shapes.Predictions(predictions=predictions, next=".".join(map(str, positions.values())))

    @routes.post("/classify")
    def classify_texts(body: shapes.Texts) -> shapes.Verdicts:
        """With the model as it stands. Nothing is stored, and no learner need be running."""
        return site.modeler.classify(body.texts)

    @routes.get("/search")
    def search_reviews(
        q: Annotated[str, Query(max_length=500, description='Words, "phrases", and -words to exclude.')] = "",
        unlabelled: bool = False,
        limit: Limit = 20,
        before: Before = None,
    ) -> shapes.Items:
        """Each distinct text that matches, newest first. A hit's `id` can be labelled like a query's."""
        return lists.search(site.label_writer, site.index, q, limit, before, unlabelled=unlabelled)

    return routes


def labeling_routes(site: Site) -> APIRouter:
    routes = APIRouter(tags=["labeling"])

    @routes.post("/queries/claim")
    def claim_queries(body: shapes.Claim) -> shapes.Cards:
        """The most useful queries that nobody else holds. Those left unanswered return to the queue."""
        return site.assignments.claim(body)

    @routes.get("/queries")
    def list_queries(limit: Limit = 20, guess: bool = False) -> shapes.Cards:
        """The open queries, most useful first. This reserves none, so others may be answering them."""
        return site.assignments.look(limit, guess=guess)

    @routes.post("/labels")
    def post_labels(body: shapes.Labels) -> shapes.Saved:
        """Answers once the bus has them: all, or none. An annotator's latest stands, so retry freely."""
        return shapes.Saved(saved=site.assignments.label(body.labels, body.holder))

    @routes.get("/labels")
    def list_labels(
        annotator: str | None = None,
        label: str | None = None,
        skipped: bool = False,
        limit: Limit = 20,
        before: Before = None,
    ) -> shapes.Items:
        """Labelled texts, newest first; or with `skipped`, those that were passed over."""
        return lists.earlier_labels(
            site.label_writer, limit, before, annotator=annotator, label=label, skipped=skipped
        )

    @routes.get("/labels/doubted")
    def list_doubted_labels(limit: Limit = 50) -> shapes.Items:
        """Recent labels that the model would not have predicted without them, least likely first."""
        return lists.doubted_labels(site.label_writer, site.modeler.snapshot().doubts, limit)

    return routes


def project_routes(site: Site) -> APIRouter:
    routes = APIRouter(tags=["project"])

    @routes.get("/project")
    def get_project() -> shapes.Project:
        """Its classes, guidelines and size."""
        return site.project()

    @routes.post("/classes")
    def change_classes(body: shapes.ClassChange) -> shapes.Project:
        """No label is lost: one that names a former class counts as its successor. `restore` undoes that."""
        site.change_classes(body)
        return site.project()

    @routes.put("/guidelines")
    def set_guidelines(body: shapes.Guidelines) -> shapes.Project:
        """Plain text, which is shown beside every card."""
        site.label_writer.change_scheme(lambda scheme: scheme.model_copy(update=body.model_dump()))
        return site.project()

    @routes.get("/dashboard")
    def get_dashboard() -> Figures:
        """The dashboard's figures. The words and the outlook follow some seconds after the first call."""
        return site.dashboard.current()

    @routes.get("/exports/{what}", response_class=FileResponse)
    def download_export(
        what: Exported, ending: Annotated[Format, Query(alias="format")] = "csv"
    ) -> FileResponse:
        """The file that `altext export` writes. A large project's takes minutes.

        Where a model made it, the header `Altext-Model-Labels` says how many labels that rests on.
        """
        folder = Path(tempfile.mkdtemp(prefix="altext-"))
        file = folder / f"{site.project().project}-{what}.{'altext' if what == 'model' else ending}"
        try:
            labels = site.downloads.write(what, file)
        except BaseException:
            shutil.rmtree(folder)
            raise
        headers = {} if labels is None else {"Altext-Model-Labels": str(labels)}
        tidy = BackgroundTask(shutil.rmtree, folder)
        return FileResponse(
            file, media_type="application/octet-stream", filename=file.name, background=tidy, headers=headers
        )

    @routes.api_route("/{rest:path}", methods=["GET", "POST", "PUT"], include_in_schema=False)
    def unknown() -> None:
        raise Refusal(HTTPStatus.NOT_FOUND, "The API has no such call. See /api/openapi.json.")

    return routes
