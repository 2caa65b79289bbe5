"""One training run as one file of arrays and JSON: its models, summary, card and photo hashes."""

import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from attributes.features import recipe_with_key
from curate.classifiers.results import EMBEDDINGS, Training
from curate.classifiers.training_photos import TrainingPhotos
from curate.db.migrations.model_files import load_model_file
from curate.settings import AttributeName
from data_manifests.attributes import Attribute, slug
from data_manifests.errors import CurateError
from periocular.storage import State, save_state

CARD_TITLE = "# Model card: periocular attributes"
# A million training photos take 130 MB.
_MOST_BYTES = 500_000_000
_MODEL_KEYS = "recipe", "names", "weights", "intercepts", "calibration"


class Parts(NamedTuple):
    """The names under which the database holds one attribute's predictions.

    Each is a hash of all that decides those predictions, so equal names mean equal results.
    """

    train: str
    test: str


@dataclass(frozen=True, eq=False)
class Run:
    """A run, as it is stored.

    Attributes
    ----------
    models
        As `AttributeModels.state` gives it.
    parts, tally
        For the workspace that trained it: each attribute's `Parts`, and the labels' `label_tally`.
    uid
        Tells the run from any other, in whichever workspace and under whichever number it lies.
    definitions
        Those of its attributes that are not built in.
    """

    models: State
    training: Training
    card: str
    photos: TrainingPhotos
    parts: dict[str, Parts] = field(default_factory=dict)
    tally: dict[str, list[int]] = field(default_factory=dict)
    uid: str = field(default_factory=lambda: uuid4().hex)
    definitions: dict[str, Attribute] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return self.training.run

    @property
    def is_imported(self) -> bool:
        return self.training.origin == "imported"


@dataclass(frozen=True)
class _Description:
    """The JSON part of a run, which pydantic checks."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    training: Training
    card: str
    parts: dict[str, Parts]
    tally: dict[str, list[int]]
    uid: str
    definitions: dict[AttributeName, Attribute] = field(default_factory=dict)


def write_run(path: Path, run: Run) -> None:
    described = _Description(run.training, run.card, run.parts, run.tally, run.uid)
    definitions = {name: own.model_dump() for name, own in run.definitions.items()}
    about = asdict(described) | {"photos": run.photos.state(), "definitions": definitions}
    save_state(path, run.models | {"finder": run.training.finder, "run": about})


def read_run(path: Path) -> Run:
    """Read a file that may come from anywhere."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise CurateError(f"{path} is too large: it unpacks to over 500 MB.")
        return _run_of(load_model_file(path))
    except OSError as error:
        raise CurateError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise _no_model(path, f"its entry {place} is wrong") from error
    except ValueError as error:
        raise _no_model(path, str(error)) from error
    except Exception as error:  # NumPy, zipfile and json each raise many kinds on a foreign file.
        if isinstance(error, CurateError) and not error.__cause__:
            raise
        raise _no_model(path, "it is damaged, or another kind of file") from error


def _no_model(path: Path, why: str) -> CurateError:
    return CurateError(f"{path} is not an attribute model that curate can use: {why}.")


def _run_of(state: State) -> Run:
    models, finder = {key: state[key] for key in _MODEL_KEYS}, state["finder"]
    _check_models(models, finder)
    about = TypeAdapter(_Description).validate_python(state["run"])
    if CARD_TITLE not in about.card[:4096] or about.training.finder != finder:
        raise ValueError("its card does not belong to it")
    about.card.encode()  # JSON can hold half a character, which no text file can.
    return Run(models, photos=TrainingPhotos(**state["run"]["photos"]), **vars(about))


def _check_models(models: State, finder: str) -> None:
    names = models["names"]
    if not (isinstance(names, list) and names and all(name == slug(name) for name in names)):
        raise ValueError("its attributes have no proper names")
    if models["recipe"] == EMBEDDINGS:
        width = models["weights"].shape[-1]
    else:
        recipe = recipe_with_key(models["recipe"])
        width = recipe.width
        if recipe.finder != finder:
            raise ValueError("its features are not its finder's")
    for key, shape in ("weights", (width,)), ("intercepts", ()), ("calibration", (2,)):
        array = models[key]
        if array.shape != (len(set(names)), *shape) or len(array) != len(names):
            raise ValueError(f"its {key} have the wrong shape")
        if array.dtype.kind != "f" or not (np.abs(array) < 1e20).all():
            raise ValueError(f"its {key} are not all finite numbers")
