"""Filling in the packaged templates. Whatever goes into HTML is escaped."""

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
    environment.filters |= {"percent": percent, "thousands": "{:,}".format}
    return environment.get_template(template).render(values)
