"""A project's model as it stands, for commands that run no learner."""

import threading
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from pydantic import Field

from altext_services.bus.contract import Bus, Fenced, Topic, Transaction
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoint, Checkpoints
from altext_services.project.label_feed import LabelFeed
from altext_services.runtime.lifecycle import keep_trying

if TYPE_CHECKING:
    from altext.api.model import Model
    from altext.text.model import TextModel

MODEL = "model"
SHAPING = {"model", "close_read", "window", "seed", "class_descriptions"}


class ModelCheckpoint(Checkpoint):
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that shape the model, where the latest learner's were not the defaults."""


def remember_settings(bus: Bus, settings: Settings, stop: threading.Event) -> None:
    from altext.api.model import lasting_name

    lasting = settings.model_copy(
        update={"model": lasting_name(settings.model), "close_read": settings.fixed_share}
    )
    chosen = lasting.model_dump(mode="json", include=SHAPING, exclude_defaults=True)

    def store() -> None:
        # Replicas that start together race here, and either may win.
        if remembered_settings(bus) != chosen:
            with suppress(Fenced), closing(bus.writer(MODEL)) as writer:
                bus.commit(Transaction(writer, [], ModelCheckpoint(settings=chosen).encode()))

    keep_trying("learner", store, stop)


def remembered_settings(bus: Bus) -> dict[str, Any]:
    # A learner asks this before it has fenced a dead predecessor, whose open transaction would hold it up.
    return Checkpoints(bus, wait=False).get(MODEL, ModelCheckpoint).settings


def current_model(bus: Bus, text_model: "TextModel", settings: Settings) -> "Model":
    """It uses no cached vector, so the same log always gives the same model."""
    from altext.api.model import Model
    from altext.stream.learner import StreamLearner
    from altext_services.project.classes import settings_under
    from altext_services.workers.learner.rebuild import latest_texts, rebuild

    checkpoints = Checkpoints(bus)
    scheme = checkpoints.scheme
    with closing(LabelFeed(bus, scheme.classes, renamed=scheme.renamed)) as feed:
        learner = StreamLearner(text_model, settings_under(scheme, settings), state=feed.state)
        rebuild(learner, bus, feed, checkpoints)
    if not learner.reviews_seen:
        # No learner has run yet, but seed labels and the reviews that wait are enough for a model.
        learner.recall(latest_texts(bus, bus.ends(Topic.REVIEWS)))
    return Model(learner.predictor().arrays(), settings.model, text_model.threads)
