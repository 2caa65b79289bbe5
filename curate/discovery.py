"""Finding the photos among the files and folders that the user names."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from curate.common.names import absolute, expanded, path_text
from curate.workspace import DATABASE, Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError, read_file, starts_as_image

# A file with such a name is meant as an image, so deserves a reason if it is none.
_IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png"}
    | {".ppm", ".tif", ".tiff", ".webp"}
)


def is_photo(path: Path) -> bool:
    named_so = path.suffix.lower() in _IMAGE_SUFFIXES and not path.name.startswith("._")
    return named_so or (path.is_file() and starts_as_image(path))


def content_hash(path: Path) -> str | None:
    try:
        return hashlib.sha256(read_file(path)).hexdigest()
    except UnreadableImageError:
        return None


def find_photos(workspace: Workspace, paths: Iterable[str | Path]) -> list[Path]:
    """Each named file, and the photos at any depth in each named folder, once and in order."""
    found: list[Path] = []
    for path in map(expanded, paths):
        if not path.exists():
            raise CurateError(f"There is no file or folder {path_text(path)}. Check the path.")
        found += _walk(workspace, path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _walk(workspace: Workspace, root: Path) -> list[Path]:
    def unreadable(error: OSError) -> None:
        raise error

    own = {workspace.originals, workspace.runs, workspace.label_studio}
    seen = {absolute(root)}
    found: list[Path] = []
    for parent, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        entered = []
        for name in sorted(folders):
            folder = absolute(Path(parent, name))
            is_workspace = folder in own or (folder / DATABASE).exists()
            if not (name.startswith(".") or is_workspace or folder in seen):
                seen.add(folder)
                entered.append(name)
        folders[:] = entered
        found += filter(is_photo, (Path(parent, name) for name in sorted(names)))
    return found
