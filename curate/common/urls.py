"""Knowing a picture again when its host gives it another URL."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

# Wikimedia serves thumbnails at a few widths only. These are the ones worth having, widest first.
THUMBNAIL_WIDTHS = (1280, 960, 500, 330, 250)

# Known by its path, since the host has changed before, and mirrors have their own.
_WIKIMEDIA = re.compile(
    r"(?P<origin>https?://[^/]+)/wikipedia/commons/(?P<thumb>thumb/)?"
    r"(?P<folder>[0-9a-f]/[0-9a-f]{2})/(?P<name>[^/?#]+)(?(thumb)/[^/?#]+)(?:[?#].*)?"
)
_WIKIMEDIA_ORIGINS = ("https://upload.wikimedia.org", "https://thumb.wikimedia.org")
_WIKIMEDIA_TRACKING = "?utm_source=commons.wikimedia.org&utm_campaign=imageinfo&utm_content="
# MediaWiki does not repeat a longer file name in the name of its thumbnail.
_LONGEST_REPEATED_NAME = 160
_FLICKR = re.compile(
    r"https?://[\w.]*static\.?flickr\.com/(?:\d+/)?"
    r"(?P<stem>\d+/(?P<id>\d+)_[0-9a-f]+)(?:_\w{1,2})?\.\w+(?:[?#].*)?"
)


@dataclass(frozen=True)
class WikimediaFile:
    """A file of Wikimedia Commons, as the URL of its original or of a thumbnail names it."""

    origin: str
    folder: str
    name: str
    is_thumbnail: bool

    @classmethod
    def at(cls, url: str) -> "WikimediaFile | None":
        match = _WIKIMEDIA.fullmatch(url)
        if match is None:
            return None
        return cls(match["origin"], match["folder"], match["name"], bool(match["thumb"]))

    def path(self, width: int | None = None) -> str:
        """The path of the original, or of its thumbnail of this width."""
        if width is None:
            return f"/wikipedia/commons/{self.folder}/{self.name}"
        name, suffix = self.name, self.name.rpartition(".")[2].lower()
        if len(unquote(name).encode()) > _LONGEST_REPEATED_NAME:
            name = f"thumbnail.{'jpg' if suffix == 'jpeg' else suffix}"
        last = f"{width}px-{name}"
        if suffix in ("tif", "tiff"):
            last = f"lossy-page1-{last}.jpg"
        elif suffix in ("svg", "webp"):
            last = f"{last}.png"
        return f"/wikipedia/commons/thumb/{self.folder}/{self.name}/{last}"


def without_tracking(url: str) -> str:
    """The URL less its `utm_*` parameters and its fragment."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = "&".join(part for part in query.split("&") if not part.startswith("utm_"))
    return f"{address}?{kept}" if kept else address


def identity(url: str) -> str:
    """What the URLs of one picture have in common, whatever their host, size and tracking."""
    if file := WikimediaFile.at(url):
        return f"commons:{unquote(file.name).replace(' ', '_')}"
    if photo := _FLICKR.fullmatch(url):
        return f"flickr:{photo['id']}"
    return without_tracking(url)


def spellings(url: str) -> set[str]:
    """The picture's identity, and the URLs under which an earlier crawl may have known it.

    Format 1 kept only the hash of a forgotten URL, so these must be tried one by one.
    """
    found = {url, identity(url), without_tracking(url)}
    if file := WikimediaFile.at(url):
        original, widest = file.path(), file.path(THUMBNAIL_WIDTHS[0])
        kinds = (original, "original"), (original, "thumbnail_unscaled"), (widest, "thumbnail")
        for origin in file.origin, *_WIKIMEDIA_ORIGINS:
            found.update(origin + file.path(width) for width in (None, *THUMBNAIL_WIDTHS))
            found.update(origin + path + _WIKIMEDIA_TRACKING + kind for path, kind in kinds)
    elif photo := _FLICKR.fullmatch(url):
        sizes = "", "_z", "_c", "_b", "_o"
        found.update(f"https://live.staticflickr.com/{photo['stem']}{size}.jpg" for size in sizes)
    return found
