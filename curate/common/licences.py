"""One spelling for the open licences, and what each allows."""

import re

from data_manifests.attributes import slug

_PUBLIC_DOMAIN = {
    **dict.fromkeys(("cc0", "cc0_1_0", "cc_zero"), "CC0-1.0"),
    **dict.fromkeys(("pdm", "pdm_1_0", "cc_pdm_1_0", "public_domain_mark"), "CC-PDM-1.0"),
    **dict.fromkeys(("pd", "public_domain"), "Public domain"),
}
_CREATIVE_COMMONS = re.compile(
    r"(?:cc_)?(by(?:_nc)?(?:_sa|_nd)?)(?:_(\d)(?:_(\d))?(_[a-z]{2,8})?)?"
)


def open_licence(text: str | None) -> str | None:
    """A Creative Commons licence or public-domain status, spelt as SPDX does; else None."""
    name = slug(text or "")
    if match := _CREATIVE_COMMONS.fullmatch(name):
        terms, major, minor, port = match.groups()
        version = f"_{major}.{minor or 0}{port or ''}" if major else ""
        return f"CC_{terms}{version}".upper().replace("_", "-")
    return _PUBLIC_DOMAIN.get(name)


def allows_derivatives(licence: str | None) -> bool:
    """Whether crops and re-encoded copies may be passed on. Unknown terms allow nothing."""
    name = open_licence(licence)
    return name is not None and "ND" not in name.split("-")


def licence_url(licence: str | None) -> str | None:
    name = open_licence(licence) or ""
    if name in ("CC0-1.0", "CC-PDM-1.0"):
        kind = "zero" if name == "CC0-1.0" else "mark"
        return f"https://creativecommons.org/publicdomain/{kind}/1.0/"
    if match := re.fullmatch(r"CC-(BY[A-Z-]*)-(\d\.\d)(?:-([A-Z]+))?", name):
        path = "/".join(filter(None, match.groups())).lower()
        return f"https://creativecommons.org/licenses/{path}/"
    return None
