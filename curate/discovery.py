"""Finding the photos among the files and folders that the user names."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from curate.common.names import absolute, expanded, listed, path_text
from curate.workspace import DATABASE, Workspace, is_stored_original
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError, read_file, starts_as_image

# A file with such a name is meant as an image, so deserves a reason if it cannot be read as one.
_IMAGE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".jxl", ".pgm"),
    *(".png", ".ppm", ".tif", ".tiff", ".webp"),
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"),
}
MANIFEST = "manifest.csv"
FACE_FILE = re.compile(r"(train|test)/([0-9a-f]+/)?(?P<id>[0-9a-f]{16})\.jpg")
_EXPORTED_FACE = re.compile(rf"(?P<folder>.*/){FACE_FILE.pattern}")
# What operating systems leave in folders, and nobody misses.
_CLUTTER = ("thumbs.db", "desktop.ini")


def is_photo(path: Path) -> bool:
    named_so = path.suffix.lower() in _IMAGE_SUFFIXES and not path.name.startswith("._")
    return named_so or (path.is_file() and starts_as_image(path))


def is_export(folder: Path) -> bool:
    """Whether it holds a manifest that some version of curate wrote."""
    if not (folder / MANIFEST).is_file():
        return False
    with suppress(OSError), (folder / MANIFEST).open("rb") as file:
        # A spreadsheet may have saved it again as UTF-16.
        return b"keyword_labels" in file.readline(100_000).replace(b"\0", b"")
    return False


def exported_id(path: Path) -> str | None:
    """The id in its manifest of an export's aligned face. None for any other file."""
    match = _EXPORTED_FACE.fullmatch(path_text(path).replace(os.sep, "/"))
    return match["id"] if match and is_export(Path(match["folder"])) else None


def content_hash(path: Path) -> str | None:
    try:
        return hashlib.sha256(read_file(path)).hexdigest()
    except UnreadableImageError:
        return None


def find_photos(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    skipped: dict[str, str] | None = None,
) -> list[Path]:
    """Each named file, and the photos at any depth in each named folder, once and in order.

    What is passed over is put in `skipped`, by its path and with the reason.
    """
    found: list[Path] = []
    for path in map(expanded, listed(paths)):
        if not path.exists():
            raise CurateError(f"There is no file or folder {path_text(path)}. Check the path.")
        found += (
            _walk(workspace, path, {} if skipped is None else skipped) if path.is_dir() else [path]
        )
    return list(dict.fromkeys(found))


def _walk(workspace: Workspace, root: Path, skipped: dict[str, str]) -> list[Path]:
    def unreadable(error: OSError) -> None:
        raise error

    seen = {absolute(root)}
    found: list[Path] = []
    for parent, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        entered = []
        for name in sorted(folders):
            folder = absolute(Path(parent, name))
            if folder in seen or folder == workspace.root or _is_made_by_us(folder):
                continue
            if name.startswith("."):
                skipped[path_text(folder)] = "a hidden folder"
            elif (folder / DATABASE).exists():
                skipped[path_text(folder)] = "another workspace"
            elif is_export(folder):
                skipped[path_text(folder)] = f"an export, which its {MANIFEST} rebuilds"
            elif name in ("band", "left_eye", "right_eye") and is_export(folder.parent.parent):
                skipped[path_text(folder)] = "an export's crops of the eyes"
            else:
                seen.add(folder)
                entered.append(name)
        folders[:] = entered
        for path in (Path(parent, name) for name in sorted(names)):
            if is_stored_original(absolute(path) if len(path.name) >= 64 else path):
                continue
            if is_photo(path):
                found.append(path)
            elif not (
                path.name.startswith(".") or path.name.lower() in _CLUTTER or DATABASE in names
            ):
                skipped[path_text(path)] = "not an image"
    return found


def _is_made_by_us(folder: Path) -> bool:
    """Whether it is a workspace's review server, or the record of one of its evaluations."""
    if (folder / "login.json").exists() and (folder.parent / DATABASE).exists():
        return folder.name == "label-studio"
    is_run = folder.parent.name == "runs" and (folder / "results.json").exists()
    return is_run and (folder.parent.parent / DATABASE).exists()
