"""A portrait as soft as many on the web, and retouched versions of it."""

from benchmarks.edits import scaled
from benchmarks.retouches import RETOUCHES
from periocular.finders import finder_named
from periocular.image import Picture
from tests.support.faces import PORTRAIT

SOFT = scaled(PORTRAIT, 2)


def retouched(kind):
    return RETOUCHES[kind](SOFT, finder_named("mediapipe").find(Picture.from_pixels(SOFT)))
