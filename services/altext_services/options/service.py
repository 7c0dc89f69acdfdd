"""How a service runs."""

from pydantic import Field

from altext_services.options.base import Options
from altext_services.options.input import InputOptions


class IdleOptions(Options):
    exit_when_idle: float | None = Field(default=None, gt=0)
    """Exit after this many seconds with nothing to do."""


class WaitOptions(InputOptions):
    """The settings that `learn` alone takes."""

    wait_for_labels: bool = False
    """Take each batch's answers before reading on, as a replay at full speed must."""
    drop_classes: bool = False
    """Let --classes leave out classes that have labels. Those stay on the log, unused."""


class MetricsOptions(Options):
    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    """Serve Prometheus metrics, /healthz and /readyz on this port."""
    metrics_host: str = Field(default="127.0.0.1", min_length=1)
    """The address that the metrics port is bound to."""
