"""What is fetched on first use, and where it is kept."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from data_manifests.files import read_manifest


@dataclass(frozen=True)
class Download:
    file: str
    sha256: str
    url: str


def landmark_model() -> Download:
    return Download(**read_manifest("downloads")["landmark_model"])


def label_studio_requirement() -> str:
    return read_manifest("downloads")["label_studio"]["requirement"]


def cache_folder() -> Path:
    return Path(os.environ.get("CURATE_CACHE") or user_cache_path("curate"))


def package_folder(name: str) -> Path | None:
    """Where an installed package lies. It is not imported, since the demo's ones cannot be."""
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None
