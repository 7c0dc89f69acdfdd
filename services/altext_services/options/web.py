"""Where the web page listens, and who may use it."""

import re
from typing import Any

from pydantic import Field, SecretStr, field_validator

from altext.errors import AltextError
from altext_services.options.base import Options
from altext_services.options.bus import Password

DEFAULT_PORT = 8765
SHORTEST_TOKEN = 12


class WebOptions(Options):
    host: str = Field(default="127.0.0.1", min_length=1)
    """The address that the page is bound to. Beyond loopback it needs a token: ALTEXT_TOKEN, or a new one."""
    port: int | None = Field(default=None, ge=0, le=65535)
    """The page's port. By default 8765, or a free one if that is taken."""
    public_name: str | None = Field(default=None, pattern=r"^[A-Za-z0-9.-]+$")
    """The host name by which others reach the page, as through a proxy. It then needs a token too."""
    token: Password = None

    # It raises no ValueError, whose report would quote the secret.
    @field_validator("token", mode="before")
    @classmethod
    def _is_hard_to_guess(cls, token: Any) -> Any:
        plain = token.get_secret_value() if isinstance(token, SecretStr) else token
        if not (plain is None or re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},500}}", str(plain))):
            raise AltextError(
                f"The token must be {SHORTEST_TOKEN} to 500 ASCII characters, without spaces. "
                "Change ALTEXT_TOKEN, or unset it to have one made."
            )
        return token
