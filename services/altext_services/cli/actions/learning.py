"""The commands that run a model by itself."""

import gc
import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from altext.model.model import Model
from altext.results.layout import BATCH, PREDICTION_COLUMNS, entry_of, predicted_rows
from altext.results.replacing import refuse_inputs
from altext.results.tables import table_file
from altext.sources.settings import NONE
from altext.stream.strategies import strategy_for
from altext.text.model import TextModel, load_text_model
from altext_services.bus import open_bus
from altext_services.bus.contract import Bus
from altext_services.cli.actions.sources import announce, open_source
from altext_services.cli.flags import LearnFlags, PredictFlags
from altext_services.cli.startup import all_cores, service
from altext_services.cli.terminal import progress_bars, rests_on, start_logging
from altext_services.options import Settings
from altext_services.project.current_model import CurrentModel
from altext_services.project.encoders import EncoderLoader
from altext_services.project.model_settings import remember_settings
from altext_services.workers.learner.metrics import LearnerMetrics
from altext_services.workers.learner.service import LearnerService

log = logging.getLogger(__name__)


def learn(flags: LearnFlags) -> None:
    settings = flags.settings()
    with service(settings) as (registry, stop), EncoderLoader(all_cores()) as encoders:
        load_model(settings, all_cores())
        with closing(open_bus(settings, stop.on_signals())) as bus:
            remember_settings(bus, settings, stop)
            LearnerService(
                bus, encoders.cached(settings.model), settings, LearnerMetrics(registry), stop
            ).run()


def fit_project(
    bus: Bus, settings: Settings, show: Callable[[str, int, int], None], opened: ExitStack
) -> Model:
    """The model can be used until `opened` is closed."""
    encoders = opened.enter_context(EncoderLoader(all_cores(), show))
    show("Fitting the model", 0, 0)
    model = CurrentModel(settings, encoders.cached).model(bus)
    show("Fitting the model", 1, 1)
    return model


def predict(model_file: Path, name: str, out: Path, flags: PredictFlags) -> None:
    # Labels play no part here, so they travel with the other cells.
    unused = {
        "label_column": flags.label_column or NONE,
        "label_map": None,
        "seed_labels": None,
        "shuffle": False,
    }
    settings = flags.settings().model_copy(update=unused)
    start_logging()
    refuse_inputs(out, [model_file, name])
    with table_file(out, PREDICTION_COLUMNS) as table:
        model = Model.load(model_file, model=flags.model, threads=all_cores())
        source, _ = open_source(name, settings)
        announce(source)
        with progress_bars() as show:
            for row in predicted_rows((entry_of(row, source) for row in source), model.predict, {}):
                if not len(table) % BATCH:
                    show("Reviews", len(table), len(source))
                table.add(row)
    log.info("Wrote %d rows to %s%s", len(table), out, rests_on(model.labels))


def load_model(settings: Settings, threads: int) -> TextModel:
    # The learner would refuse these too, but only after a download and with the project made.
    strategy_for(settings.for_learner(class_descriptions={}))
    if settings.classes:
        settings.for_learner()
    with progress_bars() as show:
        model = load_text_model(settings.model, threads=threads, progress=show)
    # What has been loaded by now stays for good, so the collector need not walk it again for every batch.
    gc.freeze()
    # A batch makes thousands of objects that die with it; looking for cycles sooner finds them all alive.
    gc.set_threshold(20_000)
    return model
