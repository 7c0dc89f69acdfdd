"""The `altext` command. A user's mistake ends with one plain message and exit status 2."""

import io
import os
import signal
import sys

from altext.errors import AltextError

INTERRUPTED = 130
PIPE_CLOSED = 141


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A review may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            _dispatch()
        finally:
            print(end="", flush=True)
    except BrokenPipeError:
        # Whoever read the output, such as head, has had enough. Python would flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(PIPE_CLOSED)
    except AltextError as error:
        print(f"altext: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _dispatch() -> None:
    # Imported here so that Ctrl-C is handled from the first moment.
    from cyclopts import CycloptsError

    from altext_services.cli.app import app

    try:
        app(exit_on_error=False, print_error=False)
    except CycloptsError as error:
        from pydantic import ValidationError

        from altext_services.cli.layers import flag_name, refusal

        if isinstance(error.__cause__, ValidationError):
            raise refusal(error.__cause__, flag_name) from None
        raise AltextError(str(error)) from None
    except Exception as error:
        from altext_services.bus.contract import BusError

        if isinstance(error, BusError):
            sys.exit(f"altext: The bus has failed: {error}")
        raise
