"""How a request fails."""

from http import HTTPStatus


class Refusal(Exception):
    """Its message is shown to the person, or given to the script, as it is."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
