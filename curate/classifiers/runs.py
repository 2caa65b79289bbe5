"""The workspace's kept training runs, and which of them is current.

Each run has a numbered folder in `models/attribute-runs`. `models/attributes.npz` and
`models/attributes.md` are copies of the current run's model and card.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

from pydantic import TypeAdapter

from curate.classifiers.results import Training
from curate.classifiers.run_file import Parts, Run, read_run, write_run
from curate.classifiers.training_photos import TrainingPhotos
from curate.corpus.staleness import set_stale, stale_models
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError
from periocular.storage import replacing

_MODEL, _CARD = "attributes.npz", "attributes.md"
_FIGURES = product(("accuracy", "reducers"), ("csv", "tex", "pdf", "png"))
_FILES = _MODEL, _CARD, *map(".".join, _FIGURES)


def card_file(workspace: Workspace) -> Path:
    return workspace.models / _CARD


def runs_folder(workspace: Workspace) -> Path:
    return workspace.models / "attribute-runs"


def run_folder(workspace: Workspace, number: int) -> Path:
    return runs_folder(workspace) / str(number)


def run_numbers(workspace: Workspace) -> list[int]:
    """The numbers that runs were given here, whether or not their files are whole."""
    return workspace.db.notes.get("attribute_runs") or []


def run_files(workspace: Workspace, number: int) -> list[Path]:
    """The files that curate wrote in a run's folder, finished or not."""
    folder = run_folder(workspace, number)
    paths = (folder / f"{name}{ending}" for name in _FILES for ending in ("", ".partial"))
    return [path for path in paths if path.is_file()]


def stored_runs(workspace: Workspace) -> Iterator[Run]:
    """The runs whose files can be read, newest first."""
    for number in reversed(run_numbers(workspace)):
        with suppress(CurateError):
            yield read_run(run_folder(workspace, number) / _MODEL)


def kept_runs(workspace: Workspace) -> list[Run]:
    """Every run, newest first, once a model of format 1 or one copied into place is among them."""
    if _unrecorded_model(workspace):
        with workspace.db.transaction():
            if found := _unrecorded_model(workspace):  # A training may have ended meanwhile.
                _adopt(workspace, found)
    return list(stored_runs(workspace))


def find_run(workspace: Workspace, number: int | str) -> Run:
    runs = {str(run.number): run for run in kept_runs(workspace)}
    if str(number) not in runs:
        known = f"Choose from {', '.join(reversed(runs))}" if runs else "There are none yet"
        raise CurateError(f"There is no training run {number} in {workspace.root}. {known}.")
    return runs[str(number)]


def is_current(workspace: Workspace, run: Run) -> bool:
    return _current(workspace).get("uid") == run.uid and workspace.attributes_file.exists()


def is_stale(workspace: Workspace, run: Run) -> bool:
    """Whether it learnt from a photo that is forgotten, marked for removal or maybe a minor's."""
    if _current(workspace).get("uid") == run.uid and "attributes" in stale_models(workspace):
        return True
    marks = workspace.db.blocklist.of_kind
    contents = {mark.hex() for mark in marks("content")} | workspace.db.features.barred()
    return learnt_from(run, contents, marks("picture"))


def learnt_from(run: Run, contents: set[str], fingerprints: set[bytes]) -> bool:
    """The corpus knows the copies of its own photos, so only an imported run needs fingerprints."""
    if any(run.photos.holds(content, None) for content in contents):
        return True
    return run.is_imported and any(run.photos.holds(None, own) for own in fingerprints)


def as_imported(run: Run) -> Run:
    """The run without what only has a meaning in the workspace that trained it."""
    training = replace(run.training, origin="imported", run=0, card="", files=[])
    return replace(run, training=training, parts={}, tally={})


def keep_run(workspace: Workspace, run: Run) -> Run:
    """Store a run, and return it with its number."""
    run = replace(run, training=replace(run.training, run=_new_number(workspace)))
    for parent in workspace.models, runs_folder(workspace):
        parent.mkdir(mode=0o700, exist_ok=True)
    add_files(workspace, run.number, {_CARD: run.card.encode()})
    write_run(run_folder(workspace, run.number) / _MODEL, run)
    return run


def add_files(workspace: Workspace, number: int, files: Mapping[str, bytes]) -> list[str]:
    """Write these contents, given by name, into a run's folder. Returns their paths."""
    folder = run_folder(workspace, number)
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content)
    return [str(folder / name) for name in files]


def make_current(workspace: Workspace, run: Run) -> None:
    """Use this run from now on. If the one that it replaces is stale, that one is deleted."""
    workspace.require_replaceable(workspace.attributes_file, card_file(workspace))
    _record_as_current(workspace, run)


def delete_run(workspace: Workspace, number: int) -> None:
    for path in run_files(workspace, number):
        path.unlink()
    with suppress(OSError):  # The user has put files of their own there.
        run_folder(workspace, number).rmdir()
    with workspace.db.transaction():
        remaining = [other for other in run_numbers(workspace) if other != number]
        workspace.db.notes.set("attribute_runs", remaining)
        runs = stored_runs(workspace)
        workspace.db.features.keep_only_parts(
            p for r in runs for ps in r.parts.values() for p in ps
        )


def _new_number(workspace: Workspace) -> int:
    """A number is never given twice, nor one whose folder holds somebody else's files."""
    notes = workspace.db.notes
    with workspace.db.transaction():
        number = (notes.get("last_attribute_run") or 0) + 1
        while run_folder(workspace, number).exists():
            number += 1
        notes.set("last_attribute_run", number)
        notes.set("attribute_runs", [*run_numbers(workspace), number])
    return number


def _current(workspace: Workspace) -> dict:
    """The `uid`, `number` and `parts` of the run that the database's predictions belong to."""
    return workspace.db.notes.get("current_attribute_run") or {}


def _record_as_current(workspace: Workspace, run: Run) -> None:
    db, card = workspace.db, card_file(workspace)
    with db.transaction():
        before, stale = _current(workspace), is_stale(workspace, run)
        if before and before["uid"] != run.uid and "attributes" in stale_models(workspace):
            delete_run(workspace, before["number"])
            before = {}  # Its predictions have gaps, so none of them can stay.
        parts = {name: list(own) for name, own in run.parts.items()}
        unchanged = [name for name in parts if before.get("parts", {}).get(name) == parts[name]]
        db.features.switch_predictions(
            unchanged,
            (
                (name, part == own.test, part)
                for name, own in run.parts.items()
                for part in (() if name in unchanged else own)
            ),
        )
        db.notes.set(
            "current_attribute_run", {"uid": run.uid, "number": run.number, "parts": parts}
        )
        db.notes.set("attribute_training", asdict(replace(run.training, card=str(card))))
        db.notes.set("trained_on", run.tally)
        set_stale(workspace, "attributes", stale)
        if is_ours(card) or not card.exists():
            with replacing(card) as file:
                file.write(run.card.encode())
        write_run(workspace.attributes_file, run)


def _unrecorded_model(workspace: Workspace) -> Run | None:
    """The run in `attributes.npz`, unless it is unusable, or is kept and noted as current."""
    if not workspace.attributes_file.exists():
        return None
    try:
        run = read_run(workspace.attributes_file)
    except CurateError:
        return None
    noted = _current(workspace)
    if run.uid != noted.get("uid"):
        return run
    return None if (run_folder(workspace, noted["number"]) / _MODEL).exists() else run


def _adopt(workspace: Workspace, found: Run) -> None:
    summary = workspace.db.notes.get("attribute_training")
    trained_here = summary and list(summary["attributes"]) == found.models["names"]
    if trained_here and not _current(workspace) and not found.training.attributes:
        run = keep_run(workspace, _from_format_1(workspace, found, summary))
        # Whether it is stale was noted when a photo was forgotten, and must carry over.
        workspace.db.notes.set("current_attribute_run", {"uid": run.uid, "number": run.number})
    elif found.uid == _current(workspace).get("uid"):  # Only its folder was deleted.
        run = keep_run(workspace, found)
    else:
        known = next((run for run in stored_runs(workspace) if run.uid == found.uid), None)
        run = known or keep_run(workspace, as_imported(found))
    _record_as_current(workspace, run)


def _from_format_1(workspace: Workspace, found: Run, summary: dict) -> Run:
    """Gather into the run what format 1 kept in the database and beside the model."""
    db, card = workspace.db, card_file(workspace)
    parts = {
        name: Parts(f"{found.uid[:8]} {row} train", f"{found.uid[:8]} {row} test")
        for row, name in enumerate(found.models["names"])
    }
    for name, own in parts.items():
        db.features.copy_to_run(name, False, own.train)
        db.features.copy_to_run(name, True, own.test)
    known = {"card": "", "date": found.training.date, "finder": found.training.finder}
    return replace(
        found,
        training=TypeAdapter(Training).validate_python(summary | known),
        card=card.read_text("utf-8", "replace") if is_ours(card) else found.card,
        photos=TrainingPhotos.of(workspace, db.features.training_images()),
        parts=parts,
        tally=db.notes.get("trained_on") or {},
    )
