"""The workspace's kept training runs, and which of them is current.

Each run has a numbered folder in `models/attribute-runs`. `models/attributes.npz` and
`models/attributes.md` are copies of the current run's model and card.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

from curate.classifiers.run_file import Run, read_run, write_run
from curate.common.bars import Purpose
from curate.db.bars import Mark
from curate.db.models import ATTRIBUTES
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


def run_file(workspace: Workspace, number: int) -> Path:
    return run_folder(workspace, number) / _MODEL


def run_files(workspace: Workspace, number: int) -> list[Path]:
    """The files that curate wrote in a run's folder, finished or not."""
    folder = run_folder(workspace, number)
    paths = (folder / f"{name}{ending}" for name in _FILES for ending in ("", ".partial"))
    return [path for path in paths if path.is_file()]


def model_files(workspace: Workspace) -> list[Path]:
    """Every file that training, importing or comparing has made in the workspace."""
    current = filter(is_ours, (workspace.attributes_file, card_file(workspace)))
    return [
        *current,
        *(path for n in workspace.db.models.runs() for path in run_files(workspace, n)),
    ]


def stored_runs(workspace: Workspace) -> Iterator[Run]:
    """The runs whose files can be read, newest first. The current one outlives its folder."""
    for number, uid in reversed(workspace.db.models.runs().items()):
        if run := _read(run_file(workspace, number)):
            yield run
        elif uid == _current_uid(workspace) and (run := _read(workspace.attributes_file)):
            yield from [_numbered(run, number)] * (run.uid == uid)


def kept_runs(workspace: Workspace) -> list[Run]:
    """Every run, newest first, once the registry knows all that lie in the workspace.

    A file may have been copied into place, or be newer than a database that was restored.
    """
    if any(_unregistered(workspace)):
        with workspace.db.transaction():  # A training may have ended meanwhile, so look again.
            for run in _unregistered(workspace):
                _adopt(workspace, run)
    return list(stored_runs(workspace))


def find_run(workspace: Workspace, number: int | str) -> Run:
    runs = {str(run.number): run for run in kept_runs(workspace)}
    if str(number) not in runs:
        known = f"Choose from {', '.join(reversed(runs))}" if runs else "There are none yet"
        raise CurateError(f"There is no training run {number} in {workspace.root}. {known}.")
    return runs[str(number)]


def is_current(workspace: Workspace, run: Run) -> bool:
    return _current_uid(workspace) == run.uid and workspace.attributes_file.exists()


def is_stale(workspace: Workspace, run: Run) -> bool:
    """Whether it learnt from a photo that is forgotten, marked for removal or maybe a minor's."""
    db = workspace.db
    if _current_uid(workspace) == run.uid and ATTRIBUTES in db.models.stale():
        return True
    barred = [row["id"] for row in db.bars.against(Purpose.LEARNT)]
    contents = {mark.hex() for mark in db.bars.marks(Mark.CONTENT)}
    contents |= db.images.hashes(barred) | db.releases.listed_ids(barred)
    return learnt_from(run, contents, db.bars.marks(Mark.PICTURE))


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
    models = workspace.db.models
    with workspace.db.transaction():
        # A number is never given twice, nor one whose folder holds somebody else's files.
        number = models.last_number(ATTRIBUTES) + 1
        while run_folder(workspace, number).exists():
            number += 1
        models.register(ATTRIBUTES, number, run.uid)
    run = _numbered(run, number)
    for parent in workspace.models, runs_folder(workspace):
        parent.mkdir(mode=0o700, exist_ok=True)
    add_files(workspace, run.number, {_CARD: run.card.encode()})
    write_run(run_file(workspace, run.number), run)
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
        workspace.db.models.register(ATTRIBUTES, number, None)
        runs = stored_runs(workspace)
        workspace.db.features.keep_only_parts(
            p for r in runs for ps in r.parts.values() for p in ps
        )


def _numbered(run: Run, number: int) -> Run:
    return replace(run, training=replace(run.training, run=number))


def _read(path: Path) -> Run | None:
    try:
        return read_run(path)
    except CurateError:
        return None


def _current_uid(workspace: Workspace) -> str | None:
    current = workspace.db.models.current(ATTRIBUTES)
    return current["uid"] if current else None


def _record_as_current(workspace: Workspace, run: Run) -> None:
    db, card = workspace.db, card_file(workspace)
    with db.transaction():
        before, stale = db.models.current(ATTRIBUTES), is_stale(workspace, run)
        if before and before["uid"] != run.uid and before["stale"]:
            delete_run(workspace, before["number"])  # Its predictions have gaps, so none stay.
        parts = {name: list(own) for name, own in run.parts.items()}
        earlier = db.models.summary().get("parts", {})
        unchanged = [name for name in parts if earlier.get(name) == parts[name]]
        db.features.switch_predictions(
            unchanged,
            (
                (name, part == own.test, part)
                for name, own in run.parts.items()
                for part in (() if name in unchanged else own)
            ),
        )
        training = asdict(replace(run.training, card=str(card)))
        summary = {"training": training, "tally": run.tally, "parts": parts}
        db.models.make_current(ATTRIBUTES, run.number, summary, stale)
        if is_ours(card) or not card.exists():
            with replacing(card) as file:
                file.write(run.card.encode())
        write_run(workspace.attributes_file, run)


def _unregistered(workspace: Workspace) -> Iterator[Run]:
    """Those in numbered folders, and then the one in `attributes.npz` unless it is current."""
    known = workspace.db.models.runs()
    for path in runs_folder(workspace).glob(f"*/{_MODEL}"):
        name = path.parent.name
        is_new = name.isdecimal() and int(name) not in known
        if is_new and (run := _read(path)) and run.number == int(name):
            yield run
    if (run := _read(workspace.attributes_file)) and run.uid != _current_uid(workspace):
        yield run


def _adopt(workspace: Workspace, found: Run) -> None:
    models = workspace.db.models
    own = _read(run_file(workspace, found.number))
    if own and own.uid == found.uid and found.number not in models.runs():
        models.register(ATTRIBUTES, found.number, found.uid)
    else:
        known = next((run for run in stored_runs(workspace) if run.uid == found.uid), None)
        _record_as_current(workspace, known or keep_run(workspace, as_imported(found)))
