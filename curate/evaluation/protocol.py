"""Protocols: who is enrolled, who is searched for, and who trains, in each fold."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from curate.archives import is_file
from curate.common.names import absolute, path_text
from curate.discovery import content_hash, find_photos
from curate.photos import Capture, Photo
from curate.recognition.consent import (
    Consent,
    Portrait,
    portraits_in,
    refuse_shared_photos,
)
from curate.tables.answers import is_unknown
from curate.tables.cells import plain
from curate.tables.columns import PATH_ALIASES
from curate.tables.positions import pupils_in
from curate.tables.subjects import subject_in
from curate.tables.table import read_table
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import SIDES

# The role of each photo of a folder: in turn the probe, and otherwise in the gallery.
BOTH = "both"
_ROLES = ("gallery", "probe", "train", BOTH)
_OPTIONAL = ("fold", "session", "eye", "pair")
_FOLDS = 4
# From the hash and the former path of a photo, to where it is now.
_Finder = Callable[[str, str], Path | None]


@dataclass(frozen=True)
class Row:
    """`fold` is empty for a row that trains every fold. Rows with one `pair` are one sample.

    `written` holds the table's cells, the user's own columns included.
    """

    portrait: Portrait
    role: str
    condition: str
    fold: str
    session: str = ""
    pair: str = ""
    written: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def cells(self) -> dict[str, str]:
        """The row's columns, as they were understood."""
        own = {
            name: getattr(self, name) for name in ("role", "condition", "fold", "session", "pair")
        }
        side = self.portrait.photo.lone_eye or ""
        return {**self.written, "subject": self.portrait.subject, **own, "eye": side}


def read_protocol(
    workspace: Workspace, path: Path, capture: Capture, seed: int, photos: Path | None = None
) -> list[Row]:
    """A table's rows or, for a folder, the first paper's four subject-disjoint folds.

    With `photos`, each row's file is the one in that folder that has the row's `sha256`.
    """
    if path.is_dir() and photos:
        raise CurateError("--photos says where a run's photos are now, so name a run's folder.")
    if path.is_dir():
        rows = _of_folder(workspace, path, capture, seed)
    else:
        rows = _of_table(path, capture, _finder_in(workspace, photos) if photos else None)
    refuse_shared_photos(row.portrait for row in rows)
    _refuse_leaks(rows)
    return [
        row
        for row in rows
        if not capture.side or row.portrait.photo.lone_eye in (None, capture.side)
    ]


def samples_of(rows: list[Row]) -> list[list[Row]]:
    """The rows, with the two eyes of each pair together."""
    samples: dict[tuple, list[Row]] = defaultdict(list)
    for number, row in enumerate(rows):
        samples[
            (row.portrait.subject, row.role, row.condition, row.pair) if row.pair else (number,)
        ].append(row)
    for first, *others in samples.values():
        sides = {row.portrait.photo.lone_eye for row in (first, *others)}
        if others and (len(others) > 1 or sides != set(SIDES)):
            raise CurateError(
                f"The pair {first.pair!r} of subject {first.portrait.subject} must be one row with "
                "`eye` left and one with `eye` right. Give each pair a name of its own."
            )
    return list(samples.values())


def _of_folder(workspace: Workspace, folder: Path, capture: Capture, seed: int) -> list[Row]:
    portraits = portraits_in(workspace, folder, capture)
    consenting = {p.subject for p in filter(Consent(workspace).allows, portraits)}
    subjects = np.random.default_rng(seed).permutation(sorted(consenting))
    if len(subjects) < 2 * _FOLDS:
        raise CurateError(
            f"Four folds take {2 * _FOLDS} subjects, and there are {len(subjects)}. Add more."
        )
    folds = {subject: str(place % _FOLDS) for place, subject in enumerate(subjects)}
    return [Row(portrait, BOTH, "all", folds.get(portrait.subject, "")) for portrait in portraits]


def _finder_in(workspace: Workspace, folder: Path) -> _Finder:
    """Files that were identical copies stay as many, or a row would drop out of the experiment."""
    if not folder.is_dir():  # A compressed tar would be unpacked anew for most rows.
        raise CurateError(f"--photos takes a folder, and {path_text(folder)} is none.")
    copies = defaultdict(list)
    for file in find_photos(workspace, folder):
        copies[content_hash(file)].append(absolute(file))
    return cache(lambda sha256, _: copies[sha256].pop(0) if copies[sha256] else None)


def _of_table(path: Path, capture: Capture, moved: _Finder | None) -> list[Row]:
    table = read_table(path, ("path",), PATH_ALIASES)
    table.require(("subject", "role", *["sha256"] * (moved is not None)))
    if not table.grid:
        raise CurateError(f"{path_text(path)} has no rows under its header.")
    rows: dict[Row, None] = {}  # A row that is typed twice counts once.
    for line, written in table.rows():
        cells = defaultdict(str, {column: plain(text) for column, text in written.items()})
        cells.update({name: "" for name in _OPTIONAL if is_unknown(cells[name])})
        place, role, eye = table.place(line), cells["role"].lower(), cells["eye"].lower()
        fold = _key(cells["fold"])
        if role not in _ROLES:
            raise CurateError(f"{place}: the role must be gallery, probe or train, not {role!r}.")
        side = next((side for side in SIDES if eye in (side, side[0])), None)
        if eye and not side:
            raise CurateError(f"{place}: the eye must be left, right or empty, not {eye!r}.")
        if not (subject := subject_in(written["subject"], cells["path"])):
            fault = (
                f"{cells['subject']!r} stands for a missing value"
                if cells["subject"]
                else "is empty"
            )
            raise CurateError(f"{place}: its subject {fault}. Name the person, or remove the row.")
        if not fold and role != "train" and "fold" in table.columns:
            raise CurateError(f"{place}: its fold is empty.")
        saved = cells["sha256"].lower() if re.fullmatch(r"[0-9a-fA-F]{64}", cells["sha256"]) else ""
        if moved is None or not saved:
            file = _photo(path, [cells["relative_path"], cells["path"]], place, bool(saved))
        elif found := moved(saved, cells["path"]):
            file = found
        else:
            raise CurateError(f"{place}: {cells['path']} is not among --photos, or has changed.")
        photo = Photo(path_text(file), file, side or capture.lone_eye, pupils_in(cells, place))
        portrait = Portrait(photo, subject, photo.sha256())
        if saved and saved != portrait.sha256:
            raise CurateError(
                f"{place}: {photo.name} has changed since this protocol was saved, so the figures "
                "would not be those of the same experiment. Put the original back."
            )
        fold = fold or ("" if role == "train" else "0")
        condition = cells["condition"] or "all"
        session, pair = _key(cells["session"]), _key(cells["pair"])
        kept = {column: cells[column] for column in written}
        rows[Row(portrait, role, condition, fold, session, pair, kept)] = None
    return _one_spelling(_with_positions(list(rows), capture), path)


def _key(text: str) -> str:
    """One spelling for a name that a spreadsheet may have taken for a number."""
    is_number = re.fullmatch(r"\d{1,15}([.,]\d*)?([eE]\+\d\d)?", text)
    if is_number and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text.casefold()


def _photo(table: Path, paths: list[str], place: str, has_hash: bool) -> Path:
    for spelling in (text for path in paths if path for text in (path, path.replace("\\", "/"))):
        with suppress(OSError, ValueError):  # A cell may be too long for a path, or hold a NUL.
            if is_file(path := absolute(table.parent / spelling)):
                return path
    remedy = (
        "Say where it is now with --photos DIR"
        if has_hash
        else "Paths are relative to the protocol"
    )
    raise CurateError(f"{place}: there is no file {paths[-1]!r}. {remedy}.")


def _with_positions(rows: list[Row], capture: Capture) -> list[Row]:
    photos = capture.photos(Path(str(row.portrait.photo.content)) for row in rows)
    return [
        replace(
            row, portrait=replace(row.portrait, photo=replace(row.portrait.photo, pupils=s.pupils))
        )
        if s.pupils
        else row
        for row, s in zip(rows, photos, strict=True)
    ]


def _one_spelling(rows: list[Row], path: Path) -> list[Row]:
    """Conditions ignore letter case. Subjects that differ only so may be one person, or two."""
    conditions: dict[str, str] = {}
    subjects: dict[str, str] = {}
    for row in rows:
        conditions.setdefault(row.condition.casefold(), row.condition)
        name = row.portrait.subject
        # A run's own protocol, which has hashes, spells its subjects as their folders did.
        if not row.cells.get("sha256") and (other := subjects.setdefault(_key(name), name)) != name:
            raise CurateError(
                f"{path_text(path)} has the subjects {other!r} and {name!r}. Spell one person "
                "the same way throughout, and give two people clearly different names."
            )
    return [replace(row, condition=conditions[row.condition.casefold()]) for row in rows]


def _refuse_leaks(rows: list[Row]) -> None:
    folds: dict[str, str] = {}
    photos: dict[str, Row] = {}
    for row in rows:
        subject, sha256 = row.portrait.subject, row.portrait.sha256
        if (other := folds.setdefault(subject, row.fold)) != row.fold:
            first, second = (fold or "the training set" for fold in (other, row.fold))
            raise CurateError(
                f"Subject {subject} lies in two folds ({first} and {second}), so a model would be "
                "tested on someone it has learnt. Put all of a subject's rows in one fold."
            )
        if sha256 and row.role != "train":
            earlier = photos.setdefault(sha256, row)
            if earlier is not row and (earlier.role != row.role or row.role == BOTH):
                raise self_match_error(earlier, row)


def self_match_error(first: Row, second: Row) -> CurateError:
    return CurateError(
        f"One photo is both gallery and probe: {first.portrait.photo.name} and "
        f"{second.portrait.photo.name}. It would match itself, so remove one."
    )
