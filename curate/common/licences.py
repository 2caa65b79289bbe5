"""One spelling for the open licences, and what each allows."""

import re
from functools import lru_cache

from data_manifests.attributes import slug

_ARCHIVES = "https://www.nationalarchives.gov.uk/doc/open-government-licence/version"
_COMMONS = "https://commons.wikimedia.org/wiki/Template"
# Open terms other than the six Creative Commons licences: the address, then other spellings.
# Each allows changed copies. "No known restrictions" is absent, since it grants nothing.
_OTHERS: dict[str, tuple[str | None, ...]] = {
    "CC0-1.0": (
        "https://creativecommons.org/publicdomain/zero/1.0/",
        *("cc0", "cc zero", "Public Domain Dedication (CC0)"),
    ),
    "CC-PDM-1.0": (
        "https://creativecommons.org/publicdomain/mark/1.0/",
        *("pdm", "pdm 1.0", "PDM-owner", "Public Domain Mark", "Public Domain Mark 1.0"),
    ),
    "Public domain": (None, "pd", "https://creativecommons.org/licenses/publicdomain/"),
    "OGL-UK-1.0": (f"{_ARCHIVES}/1/", "OGL 1", "OGL v1.0"),
    "OGL-UK-2.0": (f"{_ARCHIVES}/2/", "OGL 2", "OGL v2.0"),
    "OGL-UK-3.0": (f"{_ARCHIVES}/3/", "OGL 3", "OGL v3.0"),
    "GODL-India": (f"{_COMMONS}:GODL-India",),
    "FAL": ("https://artlibre.org/licence/lal/en/", "Free Art License", "FAL 1.3", "LAL-1.3"),
    # Wikimedia Commons' names for "any use, with credit" and "any use".
    "Attribution": (f"{_COMMONS}:Attribution",),
    "Copyrighted free use": (f"{_COMMONS}:Copyrighted_free_use",),
}
_CREATIVE_COMMONS = re.compile(
    r"(?:cc_)?(by(?:_nc)?(?:_sa|_nd)?)(?:_(\d)(?:_(\d))?(_[a-z]{2,8})?)?"
)
# From a licence's address or full name to its short name, in this order.
_SHORTENINGS = (
    (r"^https?_(www_)?|_(deed|legalcode)(_\w*)?$", ""),
    (r"^(creativecommons_org_licenses|creative_commons)_", "cc_"),
    (r"^(cc_)attribution|^attribution(?=_)", "cc_by"),
    (r"non_?commercial", "nc"),
    (r"share_?alike", "sa"),
    (r"no_?deriv(ative)?s", "nd"),
    (r"_nd_nc", "_nc_nd"),
    (r"(_(international|unported|generic|universal|licen[sc]e))+$", ""),
)


def _short(text: str) -> str:
    name = slug(text[:200])
    for pattern, replacement in _SHORTENINGS:
        name = re.sub(pattern, replacement, name)
    return name


_SPELLINGS = {
    _short(spelling): name
    for name, spellings in _OTHERS.items()
    for spelling in (name, *spellings)
    if spelling
}


@lru_cache(maxsize=1024)
def open_licence(text: str | None) -> str | None:
    """The open licence with this name or address, spelt as SPDX does if it lists it; else None."""
    name = _short(text or "")
    if match := _CREATIVE_COMMONS.fullmatch(name):
        terms, major, minor, port = match.groups()
        version = f"_{major}.{minor or 0}{port or ''}" if major else ""
        return f"CC_{terms}{version}".upper().replace("_", "-")
    return _SPELLINGS.get(name)


def allows_derivatives(licence: str | None) -> bool:
    """Whether crops and re-encoded copies may be passed on. Unknown terms allow nothing."""
    name = open_licence(licence)
    return name is not None and "ND" not in name.split("-")


def licence_url(licence: str | None) -> str | None:
    name = open_licence(licence) or ""
    if match := re.fullmatch(r"CC-(BY[A-Z-]*)-(\d\.\d)(?:-([A-Z]+))?", name):
        path = "/".join(filter(None, match.groups())).lower()
        return f"https://creativecommons.org/licenses/{path}/"
    return _OTHERS[name][0] if name in _OTHERS else None
