"""Downloads for commands that mostly read local files."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache

from curate.settings import Settings

Download = Callable[[str], bytes]


@contextmanager
def downloading(settings: Settings) -> Iterator[Download]:
    """A function that any thread may call with a URL.

    The HTTP libraries take longer to import than a photo takes to add, so wait for the first URL.
    """
    with ExitStack() as stack:
        first_use = threading.Lock()

        @cache
        def start() -> Download:
            from curate.web.download import Downloader

            return stack.enter_context(closing(Downloader(settings))).get

        def download(url: str) -> bytes:
            with first_use:
                get = start()
            return get(url)

        yield download


def downloads_at_once() -> int:
    from curate.web.download import DOWNLOADS_AT_ONCE

    return DOWNLOADS_AT_ONCE
