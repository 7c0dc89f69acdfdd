"""A project's model as it stands. It follows from the log alone, so every command comes to the same one."""

from collections.abc import Callable

from altext.model.model import Model
from altext.model.trainer import Trainer
from altext.settings import LearnerSettings
from altext.text.encoder import Encoder
from altext_services.bus.contract import Bus, Topic
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints
from altext_services.project.label_feed import read_state
from altext_services.project.model_settings import model_settings
from altext_services.project.sample import LogSample


class CurrentModel:
    """Keep one for as long as the model is wanted: it then reads only the reviews that are new."""

    def __init__(self, settings: Settings, encoder: Callable[[str], Encoder]) -> None:
        """`encoder` gives that of the text model with this name."""
        self._settings, self._encoder = settings, encoder
        self._made_for: tuple[LearnerSettings, bool] | None = None
        self._ends: dict[int, int] = {}

    def model(self, bus: Bus) -> Model:
        checkpoints = Checkpoints(bus)
        return self.trainer(bus, checkpoints).model(read_state(bus, checkpoints))

    def trainer(self, bus: Bus, checkpoints: Checkpoints) -> Trainer:
        """With the project's settings, and a sample of the reviews that the log now holds."""
        settings, is_file = wanted = model_settings(self._settings, checkpoints), checkpoints.model.is_file
        if wanted != self._made_for:
            self._trainer = Trainer(self._encoder(settings.model), settings)
            self._sample, self._made_for, self._ends = LogSample(is_file=is_file), wanted, {}
        if (ends := bus.ends(Topic.REVIEWS)) != self._ends:
            self._trainer.resample(self._sample.texts(bus, ends))
            self._ends = ends
        return self._trainer
