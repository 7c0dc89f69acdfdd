"""The settings that shape a project's model. The log holds them, so that every reader fits the same one."""

import math
import threading
from contextlib import closing, suppress

from altext.labels.classes import Scheme
from altext.settings import LearnerSettings
from altext.text.cache import lasting_name
from altext_services.bus.contract import Bus, Fenced, Transaction
from altext_services.options import Settings
from altext_services.project.checkpoints import MODEL, Checkpoints, ModelCheckpoint
from altext_services.runtime.lifecycle import keep_trying

SHAPING = {"model", "close_read", "window", "seed", "class_descriptions"}
# A share that follows spare CPU is rounded up to a multiple of this, so that the model seldom changes.
SHARE_STEP = 0.25


def remember_settings(bus: Bus, settings: Settings, stop: threading.Event, *, is_file: bool = False) -> None:
    lasting = settings.model_copy(
        update={"model": lasting_name(settings.model), "close_read": settings.fixed_share}
    )
    chosen = lasting.model_dump(mode="json", include=SHAPING, exclude_defaults=True)
    wanted = ModelCheckpoint(settings=chosen, is_file=is_file)

    def store() -> None:
        # A learner asks before it has fenced a dead predecessor, whose open transaction would hold it up.
        if Checkpoints(bus, wait=False).model != wanted:
            # Replicas that start together race here, and either may win.
            with suppress(Fenced), closing(bus.writer(MODEL)) as writer:
                bus.commit(Transaction(writer, [], wanted.encode()))

    keep_trying("learner", store, stop)


def with_remembered(settings: Settings, checkpoints: Checkpoints) -> Settings:
    """The latest learner's, where this command was given none of its own."""
    given = settings.model_fields_set
    return settings.model_copy(update={k: v for k, v in checkpoints.model.settings.items() if k not in given})


def model_settings(settings: Settings, checkpoints: Checkpoints) -> LearnerSettings:
    """Without a fixed share, the model reads as closely as the learners have, so that it is as good."""
    settings = with_remembered(settings, checkpoints)
    if settings.fixed_share is None:
        share = SHARE_STEP * max(1, math.ceil(checkpoints.share_read_closely / SHARE_STEP))
        settings = settings.model_copy(update={"close_read": share})
    return settings_under(checkpoints.scheme, settings)


def settings_under(scheme: Scheme, settings: Settings) -> LearnerSettings:
    """A description follows its class to a new name, unless that has one of its own."""
    described = settings.class_descriptions
    followed = {scheme.current(name): words for name, words in described.items()} | described
    kept = {name: words for name, words in followed.items() if name in scheme.classes}
    return settings.for_learner(classes=scheme.classes, class_descriptions=kept)
