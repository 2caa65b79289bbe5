"""What is fetched on first use, and where it is kept."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from data_manifests.files import read_manifest


@dataclass(frozen=True)
class ModelFile:
    """A model's weights. They come from `url`, packed with bzip2, or from inside `wheel`."""

    file: str
    sha256: str
    url: str = ""
    wheel: str = ""


def model_files() -> dict[str, ModelFile]:
    entries = read_manifest("downloads")["models"]
    return {name: ModelFile(**entry) for name, entry in entries.items()}


def label_studio_requirement() -> str:
    return read_manifest("downloads")["label_studio"]["requirement"]


def cache_folder() -> Path:
    return Path(os.environ.get("CURATE_CACHE") or user_cache_path("curate"))


def package_folder(name: str) -> Path | None:
    """Where an installed package lies. It is not imported, since the demo's ones cannot be."""
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None
