"""Finding the photos among the files and folders that the user names."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from curate import archives
from curate.common.names import absolute, expanded, listed, path_text
from curate.workspace import DATABASE, Workspace, is_stored_original
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError, starts_as_image

# A file with such a name is meant as an image, so deserves a reason if it cannot be read as one.
_IMAGE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".jxl", ".pgm"),
    *(".png", ".ppm", ".tif", ".tiff", ".webp"),
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"),
}
MANIFEST = "manifest.csv"
FACE_FILE = re.compile(r"(train|val|test)/([0-9a-f]+/)?(?P<id>[0-9a-f]{16})\.jpg")
_EXPORTED_FACE = re.compile(rf"(?P<folder>.*/){FACE_FILE.pattern}")
# What operating systems leave in folders, and nobody misses.
_CLUTTER = ("thumbs.db", "desktop.ini")
_UNREAD_PACKING = re.compile(
    r"\.(7z|rar|zst|arrow|tfrecords?|rec|h5|mat)(\.\d+)?$|\.zip\.\d+$", re.I
)
_UNREAD_REASON = "only zip, tar and Parquet are read in place, so unpack it first"
_SIDECARS = (".json", ".cls")
METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")


def is_photo(path: Path) -> bool:
    named_so = path.suffix.lower() in _IMAGE_SUFFIXES and not path.name.startswith("._")
    return named_so or (path.is_file() and starts_as_image(path))


def is_export(folder: Path) -> bool:
    """Whether it holds a manifest that some version of curate wrote."""
    if not archives.is_file(folder / MANIFEST):
        return False
    with suppress(OSError), archives.open_file(folder / MANIFEST) as file:
        # A spreadsheet may have saved it again as UTF-16.
        return b"keyword_labels" in file.readline(100_000).replace(b"\0", b"")
    return False


def exported_id(path: Path) -> str | None:
    """The id in its manifest of an export's aligned face. None for any other file."""
    match = _EXPORTED_FACE.fullmatch(path_text(path).replace(os.sep, "/"))
    return match["id"] if match and is_export(Path(match["folder"])) else None


def content_hash(path: Path) -> str | None:
    try:
        return hashlib.sha256(archives.read_file(path)).hexdigest()
    except UnreadableImageError:
        return None


def find_photos(workspace: Workspace, paths: str | Path | Iterable[str | Path]) -> list[Path]:
    """Each named file, and the photos in each named folder, archive or shard, once and in order."""
    found = find_dataset(workspace, map(expanded, listed(paths)))
    shards = (path for path in found.lists if path.name != MANIFEST)
    return [*found.photos, *(photo for shard in shards for photo in archives.files_in(shard))]


@dataclass
class Found:
    """What some paths hold.

    `lists` name pictures: Parquet shards, and manifests in archives. `metadata` are the tables of
    Hugging Face image folders. `sidecars` has, for each named path, the files that describe the
    photos of their stem. `skipped` has the reason for each path that was passed over.
    """

    photos: list[Path] = field(default_factory=list)
    lists: list[Path] = field(default_factory=list)
    metadata: list[Path] = field(default_factory=list)
    sidecars: dict[Path, dict[Path, list[Path]]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)


def find_dataset(workspace: Workspace, paths: Iterable[Path]) -> Found:
    """The photos at any depth, and a set's own tables."""
    found = Found()
    for path in paths:
        _find_in(workspace, path, path, found)
    found.photos = list(dict.fromkeys(found.photos))
    return found


def _find_in(workspace: Workspace, root: Path, path: Path, found: Found) -> None:
    if path.is_dir():
        photos, others = _walk(workspace, path, found.skipped)
    elif archives.is_file(path) and not archives.is_archive(path):
        is_packed = _UNREAD_PACKING.search(path.name) or path.suffix.lower() == ".parquet"
        photos, others = ([], [path]) if is_packed else ([path], [])
    elif (files := archives.files_in(path)) or path.exists():
        photos, others = _sort_packed(path, files, found)
    else:
        raise _no_such(path)
    found.photos += photos
    by_stem = defaultdict(list)
    for photo in photos if any(other.suffix.lower() in _SIDECARS for other in others) else ():
        by_stem[photo.with_suffix("")].append(photo)
    for other in others:
        is_shard = other.suffix.lower() == ".parquet"
        if other.name in METADATA and not is_export(other.parent.parent):
            found.metadata.append(other)
        elif other.suffix.lower() in _SIDECARS and (described := by_stem[other.with_suffix("")]):
            found.sidecars.setdefault(root, {})[other] = described
        elif _UNREAD_PACKING.search(other.name):
            found.skipped[path_text(other)] = _UNREAD_REASON
        elif other.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl"):
            found.skipped[path_text(other)] = "not an image; if it has labels or ages, use --labels"
        elif not (is_shard or archives.is_archive(other)):
            found.skipped[path_text(other)] = "not an image"
        elif photos:  # It may well be a backup, or what these photos were unpacked from.
            found.skipped[path_text(other)] = "it lies among photos; name it to have it read"
        elif is_shard:
            found.lists.append(other)
        else:
            _find_in(workspace, root, other, found)


def _no_such(path: Path) -> CurateError:
    return CurateError(f"There is no file or folder {path_text(path)}. Check the path.")


def _sort_packed(root: Path, files: list[Path], found: Found) -> tuple[list[Path], list[Path]]:
    """An archive's photos and other files. They are told apart by name, to read each only once."""
    exports = {file.parent for file in files if file.name == MANIFEST and is_export(file.parent)}
    found.lists += sorted(folder / MANIFEST for folder in exports)
    photos: list[Path] = []
    others: list[Path] = []
    for file in files:
        is_hidden = any(part.startswith(".") for part in file.parts[len(root.parts) :])
        if is_hidden or file.name.lower() in _CLUTTER or any(map(file.is_relative_to, exports)):
            continue
        (photos if file.suffix.lower() in _IMAGE_SUFFIXES else others).append(file)
    return photos, others


def _walk(
    workspace: Workspace, root: Path, skipped: dict[str, str]
) -> tuple[list[Path], list[Path]]:
    """A folder's photos, and its other files."""
    seen, waiting = {absolute(root)}, [(root, absolute(root))]
    photos, others = [], []
    # Not os.walk, which in Python 3.11 calls itself for each level of folders.
    while waiting:
        (parent, resolved), entered = waiting.pop(), []
        with os.scandir(parent) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        in_workspace = any(entry.name == DATABASE for entry in entries)
        for entry in entries:
            path = parent / entry.name
            if _is_folder(entry):
                may_be_link = entry.is_symlink() or os.name == "nt"  # Windows also has junctions.
                folder = absolute(path) if may_be_link else resolved / entry.name
                if folder in seen or folder == workspace.root or _is_made_by_us(folder):
                    continue
                if why := _why_skipped(entry.name, folder):
                    skipped[path_text(folder)] = why
                else:
                    seen.add(folder)
                    entered.append((path, folder))
            elif is_stored_original(absolute(path) if len(entry.name) >= 64 else path):
                continue
            elif is_photo(path):
                photos.append(path)
            elif not (entry.name.startswith(".") or entry.name.lower() in _CLUTTER or in_workspace):
                others.append(path)
        waiting += reversed(entered)
    return photos, others


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # Such as a link to itself.
        return entry.is_dir()
    return False


def _why_skipped(name: str, folder: Path) -> str | None:
    if name.startswith("."):
        return "a hidden folder"
    if (folder / DATABASE).exists():
        return "another workspace"
    if is_export(folder):
        return f"an export, which its {MANIFEST} rebuilds"
    if name in ("band", "left_eye", "right_eye") and is_export(folder.parent.parent):
        return "an export's crops of the eyes"
    return None


def _is_made_by_us(folder: Path) -> bool:
    """Whether it is a workspace's review server, or the record of one of its evaluations."""
    if (folder / "login.json").exists() and (folder.parent / DATABASE).exists():
        return folder.name == "label-studio"
    is_run = folder.parent.name == "runs" and (folder / "results.json").exists()
    return is_run and (folder.parent.parent / DATABASE).exists()
