"""One evaluation, from a protocol to a run folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from curate.common.names import absolute
from curate.corpus.records import cause_of
from curate.evaluation.folds import Experiment, Scores
from curate.evaluation.leaks import SelfMatches, TrainingPhotos
from curate.evaluation.protocol import Row, read_protocol, samples_of
from curate.evaluation.run_folder import new_run, write_protocol, write_results, write_scores
from curate.evaluation.summary import Figures, MethodResult, summarise
from curate.extraction import Capture, Reading, read_faces, stack
from curate.recognition.consent import Consent
from curate.recognition.methods import DEFAULT_METHOD, METHODS, method_named, uses_attributes
from curate.recognition.train import attributes_for
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing
from periocular.matchers.base import Features
from periocular.storage import checksum


@dataclass(frozen=True)
class Evaluation:
    """`conditions` are those of the first method.

    `failures` counts the photos that gave no eyes, by cause. `withdrawn` rows were left out.
    """

    conditions: dict[str, Figures]
    methods: dict[str, MethodResult]
    photos: int
    folds: int
    failures: dict[str, int]
    withdrawn: int
    attributes_used: str
    settings: dict[str, Any]
    folder: str


def evaluate(
    workspace: Workspace,
    protocol: str | Path,
    *,
    methods: Sequence[str] = (),
    attributes: bool = True,
    brows: bool = True,
    capture: Capture | None = None,
    seed: int = 0,
) -> Evaluation:
    """Cross-validate methods on a protocol table, or on a folder of `SUBJECT/photo`.

    Each fold's models are trained afresh. The workspace's own matcher and gallery are not used.
    """
    names = list(dict.fromkeys(map(method_named, methods))) or [DEFAULT_METHOD]
    capture, consent = capture or Capture(), Consent(workspace)
    listed = read_protocol(workspace, absolute(protocol), capture, seed)
    rows = [row for row in listed if consent.allows(row.portrait)]
    samples = samples_of(rows)
    experiment = Experiment([sample[0] for sample in samples])
    framing, radii = Framing(capture.side, brows), workspace.settings.matcher.radii
    has_faces = not all(row.portrait.photo.lone_eye for row in rows)
    wanted = attributes and has_faces and any(map(uses_attributes, names))
    models = attributes_for(workspace, framing) if wanted else None
    matchers = {name: METHODS[name](radii, models) for name in names}
    untrained = not all(len(fold.train) for fold in experiment.folds)
    if untrained and (needy := [name for name in names if matchers[name].needs_training]):
        raise CurateError(
            f"The method {needy[0]} must be trained, but the protocol has one fold and no `train` "
            "rows. Add either, or choose a method that needs no training, such as gist+clbp."
        )

    with workspace.writing(), new_run(workspace) as (draft, folder):
        descriptors = list({d.name: d for m in matchers.values() for d in m.descriptors}.values())
        seen = TrainingPhotos(workspace, workspace.db.features.training_images() if models else [])
        photos = [row.portrait.photo for sample in samples for row in sample]
        found = read_faces(
            workspace, photos, descriptors, framing, workspace.finder, main_only=True
        )
        readings = (faces[0] for faces in found)
        reasons: dict[Row, str] = {}
        features, usable = stack(_joined(samples, readings, seen, reasons), len(samples))
        if not len(usable):
            raise CurateError(
                f"No photo could be used ({next(iter(reasons.values()))}). For images of one eye, "
                "give the protocol an `eye` column."
            )
        results: dict[str, MethodResult] = {}
        steps = len(names) * len(experiment.folds)
        for name, matcher in matchers.items():
            scores: list[Scores] = []
            for fold in experiment.folds:
                workspace.progress(
                    "Matching", len(results) * len(experiment.folds) + len(scores), steps
                )
                scores.append(experiment.score(matcher, fold, features, usable))
                write_scores(draft, name, experiment, scores[-1])
            results[name] = summarise(experiment, scores, seed)
        workspace.progress("Matching", steps, steps)

        evaluation = Evaluation(
            conditions=results[names[0]].conditions,
            methods=results,
            photos=len(rows),
            folds=len(experiment.folds),
            failures=dict(Counter(map(cause_of, reasons.values()))),
            withdrawn=len(listed) - len(rows),
            attributes_used=f"{len(models.names) if models else 0} of {len(workspace.catalogue)}",
            settings={
                "version": version("periocular-curate"),
                "seed": seed,
                "radii": list(radii),
                **asdict(framing),
                "attributes": models.names if models else [],
                "attribute_models": checksum(models.state())[:12] if models else None,
            },
            folder=str(folder),
        )
        write_protocol(draft, rows, reasons)
        write_results(draft, asdict(evaluation))
    return evaluation


def _joined(
    samples: list[list[Row]],
    readings: Iterator[Reading],
    seen: TrainingPhotos,
    reasons: dict[Row, str],
) -> Iterator[Features | None]:
    """Each sample's features. Why a row has none is put in `reasons`."""
    pending, copies = iter(samples), SelfMatches()
    for first in readings:
        sample, found = next(pending), []
        for row, reading in zip(
            sample, [first, *(next(readings) for _ in sample[1:])], strict=True
        ):
            if row.role != "train":
                seen.refuse(row, reading)
                copies.refuse(row, reading)
            if reading.features:
                found.append(reading.features)
            else:
                reasons[row] = str(reading.reason)
        # Each eye of a pair is NaN where the other has values.
        yield (
            {name: reduce(np.fmax, [f[name] for f in found]) for name in found[0]}
            if found
            else None
        )
