"""Which copy of a Wikimedia file to download."""

from curate.common.urls import THUMBNAIL_WIDTHS, WikimediaFile, without_tracking


def thumbnail_url(url: str, width: int | None) -> str | None:
    """For a Wikimedia original this wide, its widest thumbnail, or None if it is too small.

    Wikimedia throttles originals, and has a thumbnail only at widths below the file's own.
    Other URLs are returned as they are.
    """
    file = WikimediaFile.at(url)
    if file is None:
        return url
    if file.is_thumbnail or not width:
        return without_tracking(url)
    widest = next((standard for standard in THUMBNAIL_WIDTHS if standard < width), None)
    return file.origin + file.path(widest) if widest else None
