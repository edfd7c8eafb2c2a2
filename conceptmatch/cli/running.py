"""Running a command, so that a user's mistake ends in one message and no traceback."""

import logging
import signal
import sys
import warnings
from typing import Any, NoReturn

import click

from conceptmatch.errors import ConceptMatchError


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


def run(command: click.Command) -> NoReturn:
    warnings.showwarning = _show_warning
    if sys.stderr.isatty():
        logger = logging.getLogger("conceptmatch")
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
    # Leaving by an exception lets temporary files be removed.
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        status = command.main(
            standalone_mode=False, max_content_width=110, help_option_names=["-h", "--help"]
        )
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
    except (ConceptMatchError, OSError) as error:
        sys.exit(f"Error: {describe(error)}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer --jobs, or split the input.")
    sys.exit(status or 0)
