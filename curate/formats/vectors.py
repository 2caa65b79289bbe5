"""A user's own vectors, in an .npz file that also says what each row is of."""

import zipfile
from pathlib import Path

import numpy as np

from data_manifests.errors import CurateError


def read_vectors(path: Path, key: str) -> tuple[list[str], np.ndarray]:
    """The names in the array `key`, and the array `embeddings`."""
    remedy = how_to_save(key)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            return arrays[key].astype(str).ravel().tolist(), arrays["embeddings"]
    except OSError as error:
        raise CurateError(f"{path} cannot be read: {error.strerror}.") from error
    except (KeyError, zipfile.BadZipFile) as error:
        raise CurateError(
            f"{path} is no .npz file with the arrays `{key}` and `embeddings`. {remedy}"
        ) from error
    except (ValueError, EOFError, MemoryError) as error:
        raise CurateError(
            f"{path} is damaged, or holds Python objects, which are unsafe to load. {remedy}"
        ) from error


def how_to_save(key: str) -> str:
    return f"Save it with numpy.savez(file, {key}=list_of_str, embeddings=array)."
