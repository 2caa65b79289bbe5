"""What an earlier run's folder says about how to run it again."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, PositiveInt, ValidationError

from curate.common.names import path_text
from curate.evaluation.protocol import Row
from curate.evaluation.run_folder import PROTOCOL, RESULTS, is_run, read_rows, score_prefix
from curate.evaluation.summary import MethodResult
from curate.recognition.methods import METHODS
from curate.tables.cells import plain
from data_manifests.errors import CurateError
from periocular.crops import Side
from periocular.finders import FORMAT_1_FINDER

# Another processor's arithmetic moves an EER by less than this.
_SAME = 0.001


class Settings(BaseModel):
    """All that decides a run's scores, beside its protocol. Defaults are what older runs meant."""

    version: str = ""
    format: int = 0
    seed: int = 0
    radii: list[PositiveInt]
    finder: str = FORMAT_1_FINDER
    embedding_values: dict[str, int] = {}
    outside: list[str] | None = None
    by: list[str] = []
    eye: Side | None = None
    brows: bool = True
    attributes: list[str] = []
    attribute_models: str | None = None


@dataclass(frozen=True)
class EarlierRun:
    folder: Path
    settings: Settings
    figures: dict[str, Any]

    @classmethod
    def at(cls, folder: Path) -> "EarlierRun | None":
        if not is_run(folder):
            return None
        try:
            results = json.loads((folder / RESULTS).read_bytes())
            settings = Settings.model_validate(results["settings"])
            figures = {name: _rates(own["conditions"]) for name, own in results["methods"].items()}
        except (ValueError, ValidationError, KeyError, TypeError, AttributeError) as error:
            raise CurateError(
                f"{path_text(folder / RESULTS)} is damaged. Evaluate its {PROTOCOL} instead."
            ) from error
        settings.format = settings.format or (2 if "finder" in results["settings"] else 1)
        if settings.outside is None:
            settings.outside = [name for name in figures if name not in METHODS]
        return cls(folder, settings, figures)

    @property
    def methods(self) -> list[str]:
        return [name for name in self.figures if name not in (self.settings.outside or ())]

    def outside_models(self, rows: list[Row]) -> dict[str, "SavedScores"]:
        return {name: SavedScores(self.folder, name, rows) for name in self.settings.outside or ()}

    def differing(self, results: dict[str, MethodResult]) -> list[str]:
        """The methods of both runs whose rank-1 or EER came out otherwise."""

        def is_same(name: str) -> bool:
            now = _rates({key: vars(own) for key, own in results[name].conditions.items()})
            then = self.figures[name]
            return now.keys() == then.keys() and all(
                np.allclose(now[key], then[key], rtol=0, atol=_SAME, equal_nan=True) for key in now
            )

        return [name for name in results if name in self.figures and not is_same(name)]


class SavedScores:
    """An outside model's scores as the earlier run saved them, so its own files are not needed."""

    def __init__(self, folder: Path, method: str, rows: list[Row]) -> None:
        self._names = [row.cells["path"] for row in rows]
        self._folds = [row.fold for row in rows]
        self._folder, self._method = folder, method

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        path = self._folder / f"{score_prefix(self._method, self._folds[probes[0]])}.csv"
        try:
            header, *table = read_rows(path)
            columns = {plain(name): place for place, name in enumerate(header)}
            rows = {plain(cells[0]): cells for cells in table}
            places = [columns[self._names[sample]] for sample in gallery]
            found = (rows[self._names[sample]] for sample in probes)
            return np.array([[float(cells[p] or "nan") for p in places] for cells in found])
        except (OSError, ValueError, LookupError) as error:
            raise CurateError(
                f"{path_text(path)} is missing or changed, so {self._method} cannot be run again."
            ) from error


def _rates(conditions: dict[str, Any]) -> dict[str, np.ndarray]:
    return {name: np.array([own["rank1"], own["eer"]], float) for name, own in conditions.items()}
