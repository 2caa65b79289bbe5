"""The credit that a table's row gives its picture."""

from collections.abc import Mapping
from typing import Any

from curate.common.licences import open_licence
from curate.common.names import is_url
from curate.tables.answers import is_unknown
from curate.tables.cells import plain, printable

CREDITS = ("title", "creator", "licence", "licence_url", "landing_page")


def credits_in(cells: Mapping[str, str]) -> dict[str, Any]:
    """The row's filled credit columns. A licence that is given by its URL gets its name too."""
    found = {name: printable(plain(cells[name])) for name in CREDITS if cells.get(name)}
    for column in "licence", "licence_url":
        if is_unknown(found.get(column, "")):
            found.pop(column, None)
    licence = found.get("licence", "")
    if is_url(licence):
        found.setdefault("licence_url", licence)
    # Flickr's names, such as "Attribution License", leave the version to the URL.
    if not licence or is_url(licence) or licence.lower().startswith("attribution"):
        url = licence if is_url(licence) else found.get("licence_url", "")
        if name := open_licence(url):
            found["licence"] = name
    return found
