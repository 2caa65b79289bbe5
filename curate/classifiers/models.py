"""Listing the kept training runs, choosing one, and handing one to another workspace."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from curate.classifiers.definitions import adopt_definitions, definitions_of
from curate.classifiers.results import mean_accuracy
from curate.classifiers.run_file import Run, read_run, write_run
from curate.classifiers.runs import (
    as_imported,
    card_file,
    find_run,
    is_current,
    is_stale,
    keep_run,
    kept_runs,
    make_current,
    run_folder,
)
from curate.common.names import absolute, path_text
from curate.workspace import Workspace
from data_manifests.errors import CurateError

# A file with such a name would be taken for what it is not.
_OTHER_FORMATS = {
    *(".onnx", ".pt", ".pth", ".ckpt", ".safetensors", ".h5", ".keras", ".pb", ".tflite"),
    *(".mlmodel", ".pkl", ".pickle", ".joblib", ".skops", ".pmml", ".json", ".csv", ".npy"),
}


@dataclass(frozen=True)
class ModelRun:
    """One kept run of attribute training.

    Attributes
    ----------
    run
        Its number in this workspace.
    current
        Whether `describe`, `rank`, review and newly trained matchers use it.
    stale
        Whether it learnt from a photo that is now forgotten, marked for removal or maybe a minor's.
    origin
        "trained" here, or "imported".
    fingerprint
        A hash of its faces, labels and splits. It is None where that is not known.
    balanced_accuracy
        The mean over its attributes, on the faces that were held out when it was trained.
    unused
        Those of its `attributes` that this workspace has disabled or does not define.
    folder
        Where its model, card, tables and plots are.
    defined
        The attributes that importing it has just added to curate.toml.
    """

    run: int
    current: bool
    stale: bool
    origin: str
    date: str
    features: str
    reducer: str
    seed: int
    finder: str
    fingerprint: str | None
    faces: int
    balanced_accuracy: float | None
    attributes: list[str]
    unused: list[str]
    folder: str
    defined: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ExportedModel:
    """The `path` of the file, and the number of the `run` that it holds."""

    run: int
    path: str


def list_models(workspace: Workspace) -> list[ModelRun]:
    """List the kept runs of attribute training.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    list of ModelRun
        Oldest first.

    Examples
    --------
    >>> [(run.run, run.reducer, run.current) for run in curate.list_models(workspace)]
    [(1, 'pls', False), (2, 'lda', True)]
    """
    workspace.require_workspace()
    return [_listed(workspace, run) for run in reversed(kept_runs(workspace))]


def use_model(workspace: Workspace, run: int) -> ModelRun:
    """Make a kept run the current one.

    A matcher keeps the attribute models that it was trained with, until it is trained again.

    Parameters
    ----------
    workspace : Workspace
    run : int
        The run's number.

    Returns
    -------
    ModelRun

    Examples
    --------
    >>> curate.use_model(workspace, 1).current
    True
    """
    workspace.require_workspace()
    workspace.require_writable()
    kept_runs(workspace)  # What this records must stand even if the choice is refused.
    with workspace.db.transaction():
        chosen = find_run(workspace, run)
        refuse_stale(workspace, chosen, f"Run {run}", "used again")
        make_current(workspace, chosen)
    return _listed(workspace, chosen)


def export_model(workspace: Workspace, path: str | Path, run: int | None = None) -> ExportedModel:
    """Write a run to one file, for `describe`, `predict` or `import_model` anywhere else.

    The file holds the weights, the model card, your own attributes' definitions, the finder's name
    and hashes of the training photos. It holds no pixel, path or subject's name.

    Parameters
    ----------
    workspace : Workspace
    path : str or Path
        A new file, such as `model.npz`, or an earlier export to replace.
    run : int, optional
        The run's number. The default is the current run.

    Returns
    -------
    ExportedModel

    Examples
    --------
    >>> curate.export_model(workspace, "brows.npz").run
    2
    """
    workspace.require_workspace()
    workspace.require_writable()
    target, db = absolute(path), workspace.db
    if target.suffix.lower() in _OTHER_FORMATS:
        raise CurateError(
            f"A model is exported as NumPy arrays, and not as {target.suffix}. "
            f"Name it {target.stem}.npz, and apply it with `curate describe --model`."
        )
    number = current_number(workspace) if run is None else run
    kept_runs(workspace)
    with db.transaction():
        chosen = find_run(workspace, number)
        refuse_stale(workspace, chosen, f"Run {number}", "exported")
        _require_free(target, db.exports.models_at(path_text(target)))
        db.exports.add(path_text(target), chosen.photos.hashes, chosen.uid)
        own = chosen.definitions | definitions_of(workspace, chosen.models["names"])
        write_run(target, replace(as_imported(chosen), definitions=own))
    return ExportedModel(chosen.number, path_text(target))


def import_model(workspace: Workspace, path: str | Path) -> ModelRun:
    """Add a model from another workspace to the kept runs.

    It becomes the current run if there is none, and otherwise waits for `use_model`. It finds
    faces with its own finder, and `evaluate` refuses to test it on its training photos. Its
    attributes that this workspace does not know are added to curate.toml.

    Parameters
    ----------
    workspace : Workspace
        It is made if it does not exist.
    path : str or Path
        A file from `export_model`, or another workspace's `models/attributes.npz`.

    Returns
    -------
    ModelRun

    Examples
    --------
    >>> imported = curate.import_model(workspace, "brows.npz")
    >>> curate.use_model(workspace, imported.run)
    """
    given = as_imported(read_run(absolute(path)))
    workspace.require_replaceable(workspace.attributes_file, card_file(workspace))
    with workspace.writing():
        known = next((run for run in kept_runs(workspace) if run.uid == given.uid), None)
        refuse_stale(workspace, known or given, f"The model in {path}", "imported")
        defined = adopt_definitions(workspace, given.definitions)
        run = known or keep_run(workspace, given)
        if not workspace.attributes_file.exists():
            make_current(workspace, run)
    return replace(_listed(workspace, run), defined=defined)


def current_number(workspace: Workspace) -> int:
    for run in kept_runs(workspace):
        if is_current(workspace, run):
            return run.number
    raise CurateError("There are no attribute models yet. Run `curate train-attributes`.")


def refuse_stale(workspace: Workspace, run: Run, name: str, purpose: str) -> None:
    if is_stale(workspace, run):
        raise CurateError(
            f"{name} learnt from a photo that was forgotten or marked for removal since, or that "
            f"may show a minor, so it cannot be {purpose}. Train the attribute models again "
            "without that photo."
        )


def _require_free(target: Path, exported: list[str]) -> None:
    if not target.parent.is_dir():
        raise CurateError(f"There is no folder {target.parent}.")
    if target.is_dir():
        raise CurateError(f"{target} is a folder. Name a file, such as {target / 'model.npz'}.")
    try:
        is_free = not target.exists() or read_run(target).uid in exported
    except CurateError:
        is_free = False
    if not is_free:
        raise CurateError(f"{target} exists, and is no export of this workspace. Name a new file.")


def _listed(workspace: Workspace, run: Run) -> ModelRun:
    training, names = run.training, run.models["names"]
    return ModelRun(
        run=run.number,
        current=is_current(workspace, run),
        stale=is_stale(workspace, run),
        origin=training.origin,
        date=training.date,
        features=training.features,
        reducer=training.reducer,
        seed=training.seed,
        finder=training.finder,
        fingerprint=training.fingerprint,
        faces=training.faces,
        balanced_accuracy=mean_accuracy(training),
        attributes=names,
        unused=[name for name in names if name not in workspace.catalogue],
        folder=str(run_folder(workspace, run.number)),
    )
