"""The pictures of Open Images that are worth a download, from an index that is built once."""

import os
from pathlib import Path
from typing import NamedTuple

from curate.common.names import digest, source_id
from curate.providers.base import BaseProvider, Result
from curate.providers.openimages.splits import PICTURES_ORIGIN, SPLITS, TABLES_ORIGIN, Split
from curate.web.rotation import with_rotation
from curate.workspace import Progress
from data_manifests.downloads import cache_folder

# Raise this when an index would come out otherwise, so that cached ones are built again.
_INDEX_VERSION = 2
_LARGE_MEGABYTES = 1000


class Candidate(NamedTuple):
    """A picture with one face. `marks` are the attributes that Open Images' boxes give it."""

    source_id: str
    url: str
    marks: tuple[str, ...]
    original_url: str
    landing_page: str
    licence_url: str
    author: str
    title: str

    def result(self) -> Result:
        return Result(
            url=self.url,
            title=self.title or None,
            creator=self.author or None,
            licence=self.licence_url,
            licence_url=self.licence_url,
            landing_page=self.landing_page or None,
            other_urls=(self.original_url,) if self.original_url else (),
        )


class OpenImages(BaseProvider):
    name = "openimages"
    default_origin = TABLES_ORIGIN

    @classmethod
    def notice(cls, contact: str, queries: int) -> str | None:
        missing = [split for split in SPLITS if not cls._index_file(split).exists()]
        if not missing:
            return None
        sizes = ", then ".join(f"{split.size} ({split.name})" for split in missing)
        return (
            f"Open Images' tables are downloaded as they are needed: about {sizes}. Only a small "
            f"index of them is kept, for all workspaces, in {cls._index_file(missing[0]).parent}."
        )

    def needs_large_download(self, split: Split) -> bool:
        return split.megabytes >= _LARGE_MEGABYTES and not self._index_file(split).exists()

    def candidates(self, split: Split, progress: Progress) -> list[Candidate]:
        """The split's pictures with one adult face of a usable size, in a fixed random order."""
        from curate.providers.openimages.index import read_index  # It loads PyArrow.

        rows = read_index(self._index_file(split), split, self.transport, self.origin, progress)
        pictures = PICTURES_ORIGIN if self.origin == TABLES_ORIGIN else self.origin
        found = []
        for image_id, rotation, marks, *credit in rows:
            url = with_rotation(f"{pictures}/{split.name}/{image_id}.jpg", rotation)
            found.append(Candidate(source_id(url), url, tuple(marks.split()), *credit))
        return found

    @classmethod
    def _index_file(cls, split: Split) -> Path:
        """Each origin has its own, so that a mirror's tables never stand for the real ones."""
        folder = os.environ.get("CURATE_OPENIMAGES_CACHE") or cache_folder() / cls.name
        origin = digest(cls.configured_origin()).hex()[:8]
        return Path(folder, f"{split.name}-{origin}-v{_INDEX_VERSION}.parquet")
