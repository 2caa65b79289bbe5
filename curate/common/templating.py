"""Filling in the packaged templates. Whatever goes into HTML is escaped."""

import html
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from curate.common.formatting import percent


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("curate"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": percent, "thousands": "{:,}".format, "markdown": _markdown}
    return environment.get_template(template).render(values)


def _markdown(text: str) -> str:
    """Text that stays text on one line of Markdown, also in a table's cell."""
    return re.sub(r"[\\`*\[\]|]|(?<!\w)_|[<>&]", _escaped, " ".join(text.split()))


def _escaped(sign: re.Match[str]) -> str:
    return html.escape(sign[0]) if sign[0] in "<>&" else f"\\{sign[0]}"
