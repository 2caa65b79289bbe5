"""One clear line in place of a traceback, for whatever the user can mend."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from curate.cli.text import say
from data_manifests.errors import CurateError

_AGAIN = "What was finished is saved: run the same command again."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def explained() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except CurateError as error:
        _fail(str(error))
    except KeyboardInterrupt:
        say(f"Interrupted. {_AGAIN}", sys.stderr)
        raise typer.Exit(130) from None
    except MemoryError:
        _fail(f"There is not enough memory. {_AGAIN}")
    except UnicodeEncodeError:
        _fail("An argument is not valid UTF-8. Type it again.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if error.errno in _NO_ROOM:
            _fail(f"The disk is full. Make room. {_AGAIN}")
        cause = f"{error.filename or 'A file'} cannot be used: {error.strerror or error}"
        _fail(f"{cause}. Check the path and its permissions.")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}", sys.stderr)
    raise typer.Exit(1)
