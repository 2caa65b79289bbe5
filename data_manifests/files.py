"""Reading the packaged TOML files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_manifest(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
