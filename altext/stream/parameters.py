"""Every number that shapes how a stream is learned. Those of the model itself are in `model`."""

from dataclasses import dataclass

from altext.model.parameters import ModelParameters
from altext.monitoring.prior_shift import PriorShiftParameters
from altext.monitoring.stability import StabilityParameters


@dataclass(frozen=True)
class RefitParameters:
    """A fit is cubic in the window, so it waits until enough of what it rests on is new."""

    label_growth: float = 0.06
    label_growth_per_character: float = 3e-7
    """Many long texts make a fit dearer still, and it then waits for more labels."""
    reading_growth: float = 0.15
    statistics_growth: float = 0.6
    """The statistics of the whole sample are worked out again when the reviews or labels have grown so."""
    statistics_growth_per_character: float = 2e-7
    most_statistics_growth: float = 2.0
    """They too wait longer where there is much text, up to this growth."""
    archive_growth: float = 0.25


@dataclass(frozen=True)
class AskingParameters:
    novelty_power: float = 0.5
    """How much a review's novelty counts beside its doubt."""
    saved_share: float = 0.05
    most_saved: float = 30
    recovery_labels: int = 50
    """That share of the credit is saved for the next drift, once the last is `recovery_labels` past."""
    slowing: float = 0.4
    stopping: float = 0.8
    """The strategy slows from the first of these shares of a full queue, and stops at the second. The rest
    is kept for audits, so that reviews which arrive outside working hours are checked too."""


@dataclass(frozen=True)
class AuditParameters:
    share: float = 0.1
    """Of the budget."""
    labels_before: int = 80
    labels_before_per_class: int = 5
    """Audits begin after so many labels: until then each is too precious."""
    checks: int = 4
    """While a drift is suspected, this many audits are kept under way."""


@dataclass(frozen=True)
class StreamParameters:
    model: ModelParameters = ModelParameters()
    refit: RefitParameters = RefitParameters()
    asking: AskingParameters = AskingParameters()
    audits: AuditParameters = AuditParameters()
    prior_shift: PriorShiftParameters = PriorShiftParameters()
    stability: StabilityParameters = StabilityParameters()
