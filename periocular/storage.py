"""Files of arrays and JSON that are written whole or not at all, and never hold a pickle."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from data_manifests.errors import CurateError

FORMAT_VERSION = 3

# Nested dictionaries whose leaves are arrays or JSON values.
State = dict[str, Any]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A private file that takes the place of `path` once it is complete."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        with os.fdopen(
            os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb"
        ) as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_state(path: Path, state: State) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(array: np.ndarray) -> dict[str, str]:
        name = f"array{len(arrays)}"
        arrays[name] = array
        return {"$array": name}

    text = json.dumps({"format": FORMAT_VERSION, "state": state}, default=set_aside)
    with replacing(path) as file:
        np.savez(file, json=np.frombuffer(text.encode(), np.uint8), **arrays)
        file.flush()
        os.fsync(file.fileno())


def checksum(state: State) -> str:
    def of_array(array: np.ndarray) -> str:
        return hashlib.sha256(array.tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(state, sort_keys=True, default=of_array).encode()).hexdigest()


def load_state(path: Path) -> State:
    return load_with_format(path)[0]


def load_with_format(path: Path) -> tuple[State, int]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            document = json.loads(
                arrays["json"].tobytes(),
                object_hook=lambda entry: arrays[entry["$array"]] if "$array" in entry else entry,
            )
    except (
        ValueError,
        KeyError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
    ) as error:
        raise CurateError(
            f"{path} is damaged. `curate check --repair` mends it, or says how to make it again."
        ) from error
    if document["format"] > FORMAT_VERSION:
        raise CurateError(f"{path} was written by a newer curate. Upgrade to read it.")
    return document["state"], document["format"]
