"""What the attribute models make of photos, and of the corpus's own labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from curate.classifiers.saved import load_attribute_models
from curate.extraction import Capture, named_shots, read_shots
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing


@dataclass(frozen=True)
class Description:
    """A score above 0 means present. With no face, both are empty and `reason` says why."""

    source: str
    scores: dict[str, float]
    probabilities: dict[str, float]
    reason: str | None


@dataclass(frozen=True)
class Suspect:
    id: str
    source: str
    attribute: str
    label: bool
    origin: str
    score: float


@dataclass(frozen=True)
class Audit:
    """`counts` covers every attribute; `suspects` leaves out the sensitive ones."""

    counts: dict[str, int]
    suspects: list[Suspect]


def describe(
    workspace: Workspace, paths: Iterable[str | Path], *, eye_positions: str | Path | None = None
) -> list[Description]:
    """Score photos and folders. A person's predicted ethnicity is never given."""
    trained = _require_models(workspace)
    models = trained.only([n for n in trained.names if not workspace.catalogue[n].sensitive])
    if not models.names:
        raise CurateError(
            "Only sensitive attributes have models, and those are never shown. Train another."
        )
    shots = named_shots(workspace, paths, Capture(eye_positions=eye_positions))
    matcher, descriptions = AttributeMatcher(models), []
    readings = read_shots(workspace, shots, matcher.descriptors, Framing(), models.recipe.finder)
    for shot, reading in zip(shots, readings, strict=True):
        scores, chances = {}, {}
        if reading.features:
            values = matcher.encode(reading.features)[0]
            scores = dict(zip(models.names, values.tolist(), strict=True))
            chances = dict(zip(models.names, models.probabilities(values).tolist(), strict=True))
        descriptions.append(Description(shot.name, scores, chances, reading.reason))
    return descriptions


def audit(workspace: Workspace, attribute: str | None = None) -> Audit:
    """The training labels that the last training run found likely to be wrong, worst first."""
    names = _require_models(workspace).names
    if attribute:
        if (wanted := workspace.catalogue.resolve(attribute)) not in names:
            raise CurateError(
                f"{wanted} has no model. `curate train-attributes` says what it lacks."
            )
        names = [wanted]
    rows = workspace.db.features.suspects()
    suspects = [
        Suspect(id_, source, name, bool(value), origin, score)
        for id_, source, name, value, origin, score in rows
        if name in names
    ]
    counts = Counter(suspect.attribute for suspect in suspects)
    return Audit(
        {name: counts[name] for name in names},
        [suspect for suspect in suspects if not workspace.catalogue[suspect.attribute].sensitive],
    )


def _require_models(workspace: Workspace) -> AttributeModels:
    if models := load_attribute_models(workspace):
        return models
    raise CurateError("There are no attribute models yet. Run `curate train-attributes`.")
