"""Open Images V7: credited CC BY photos with boxes round their faces, and no key or search."""

from curate.providers.openimages.provider import Candidate, OpenImages
from curate.providers.openimages.splits import SPLITS

__all__ = ["SPLITS", "Candidate", "OpenImages"]
