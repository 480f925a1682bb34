"""The ``thesislib`` command. Heavy imports wait until a verb runs, so that --help is quick."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from thesislib.cli.arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one verb. A user's mistake gets one message and status 2."""
    options = parser().parse_args(arguments)
    log, handler = logging.getLogger("thesislib"), logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        files = import_module("thesislib.cli.files")
        files.check_destinations(options)
        verb = getattr(
            import_module(f"thesislib.cli.{options.module}"), options.verb.replace("-", "_")
        )
        files.deliver(verb(options), options)
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, KeyError, OSError, ImportError, MemoryError) as error:
        print(f"thesislib: error: {_message(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
    return 0


def _message(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this much data."
    return str(error.args[0]) if isinstance(error, KeyError) else str(error)
