"""A finder that runs no network, for tests of the bookkeeping and not of the pixels."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.image import Picture
from tests.support.faces import face, jpeg


@cache
def _one_face():
    return finder_named(DEFAULT_FINDER).find(Picture(jpeg(1)))


@contextmanager
def fake_finder():
    """Every picture has its face where an ORL photo does. Worker processes do not see this."""
    found, kind = _one_face(), type(finder_named(DEFAULT_FINDER))

    def find(_, picture):
        return replace(found, landmarks=found.landmarks * picture.width / face(1).width)

    with (
        patch.object(kind, "find", find),
        patch.object(kind, "find_all", lambda finder, picture: [find(finder, picture)]),
    ):
        yield
