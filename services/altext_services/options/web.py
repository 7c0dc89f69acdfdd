"""Where the web page listens, and who may use it."""

from altext_services.options.base import Options


class WebOptions(Options):
    pass
