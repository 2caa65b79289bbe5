"""Keeping out crawled pictures whose own words speak of a child."""

from pathlib import PurePosixPath
from urllib.parse import unquote

from curate.common.sources import Source
from curate.db import Database
from data_manifests.minors import speaks_of_a_child


def objection_to(source: Source) -> str | None:
    """Why a crawled source's title, tags or file name keep it out, if they do."""
    if not source.crawled:
        return None
    file_name = PurePosixPath(unquote(source.name.partition("?")[0])).name
    return _objection(source.provenance.title or "", file_name, *source.tags)


def screen_stored_titles(db: Database) -> None:
    """For pictures that were crawled before their titles were screened as they are now."""
    titles = db.ages.unscreened_titles()
    db.ages.record([(id_, None, why) for id_, title in titles if (why := _objection(title))])


def _objection(*texts: str) -> str | None:
    words = next(filter(None, map(speaks_of_a_child, texts)), None)
    return f"minor: its title or tags say {words!r}" if words else None
