"""One evaluation, from a protocol to a run folder."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from curate.common.names import absolute, listed
from curate.corpus.records import cause_of
from curate.evaluation.folds import Experiment, Scores
from curate.evaluation.leaks import SelfMatches, TrainedOn
from curate.evaluation.outside import EmbeddingsInput, OutsideEmbeddings, OutsideScores
from curate.evaluation.protocol import Row, read_protocol, samples_of
from curate.evaluation.run_folder import new_run, write_protocol, write_results, write_scores
from curate.evaluation.summary import Figures, MethodResult, cautions, summarise
from curate.evaluation.tables import table_files
from curate.extraction import Reading, read_faces, stack
from curate.photos import Capture
from curate.recognition.consent import Consent
from curate.recognition.methods import (
    DEFAULT_METHOD,
    UNTRAINED_METHOD,
    build_matcher,
    method_named,
    uses_attributes,
)
from curate.recognition.train import attributes_for, one_blas_thread
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing
from periocular.matchers.base import Features
from periocular.storage import checksum


@dataclass(frozen=True)
class Evaluation:
    """The result of an evaluation.

    Attributes
    ----------
    conditions
        The first method's figures for each probe condition.
    failures
        How many photos gave no eyes, by cause. They count as misses.
    flaws
        How many photos `enroll` and `identify` would refuse, by cause. They are still scored.
    withdrawn
        How many rows were left out because their photo or subject was forgotten.
    folder
        Where the scores, tables and plots are.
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
    flaws: dict[str, int]
    cautions: list[str]


def evaluate(
    workspace: Workspace,
    protocol: str | Path,
    *,
    methods: Sequence[str] = (),
    attributes: bool = True,
    brows: bool = True,
    capture: Capture | None = None,
    seed: int = 0,
    embeddings: Mapping[str, EmbeddingsInput] | None = None,
    scores: Mapping[str, str | Path] | None = None,
) -> Evaluation:
    """Cross-validate methods on a protocol table, or on a folder of `SUBJECT/photo`.

    Each fold's models are trained afresh. The workspace's own matcher and gallery are not used.

    Parameters
    ----------
    workspace : Workspace
    protocol : str or Path
    methods : sequence of str
        The default is `fused`, or `untrained` if the protocol has nothing to train on.
    attributes : bool
        Whether the methods that can use the attribute models do.
    brows : bool
        Whether the crops include the eyebrows.
    capture : Capture, optional
    seed : int
        It deals a folder's subjects into folds.
    embeddings : mapping, optional
        For the name of each model of your own, its vectors, which are compared by cosine: a mapping
        from photos' paths to vectors, an .npz file with `paths` and `embeddings`, or a table with
        a `path` column.
    scores : mapping, optional
        For the name of each model of your own, a table of `probe`, `gallery` and `score`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> result = curate.evaluate(workspace, "protocol.csv", embeddings={"mine": "mine.npz"})
    >>> result.methods["mine"].conditions["pose"].rank1
    0.93
    """
    names = list(dict.fromkeys(map(method_named, listed(methods))))
    capture, consent = capture or Capture(), Consent(workspace)
    all_rows = read_protocol(workspace, absolute(protocol), capture, seed)
    rows = [row for row in all_rows if consent.allows(row.portrait)]
    samples = samples_of(rows)
    experiment = Experiment([sample[0] for sample in samples])
    of_sessions = experiment.session_cautions()
    untrained = not all(len(fold.train) for fold in experiment.folds)
    names = names or [UNTRAINED_METHOD if untrained else DEFAULT_METHOD]
    outside = _outside_models(embeddings, scores, names, samples, absolute(protocol))
    outside_scores = {
        name: experiment.score_outside(name, model) for name, model in outside.items()
    }
    framing, radii = Framing(capture.side, brows), workspace.settings.matcher.radii
    has_faces = not all(row.portrait.photo.lone_eye for row in rows)
    wanted = attributes and has_faces and any(map(uses_attributes, names))
    models = attributes_for(workspace, framing) if wanted else None
    matchers = {name: build_matcher(name, radii, models) for name in names}
    if untrained and (needy := [name for name in names if matchers[name].needs_training]):
        raise CurateError(
            f"The method {needy[0]} must be trained, but the protocol has one fold and no `train` "
            "rows. Add either, or choose a method that needs no training, such as untrained."
        )

    with workspace.writing(), one_blas_thread(), new_run(workspace) as (draft, folder):
        descriptors = list({d.name: d for m in matchers.values() for d in m.descriptors}.values())
        seen = TrainedOn(workspace) if models else None
        photos = [row.portrait.photo for sample in samples for row in sample]
        found = read_faces(
            workspace, photos, descriptors, framing, workspace.finder, main_only=True
        )
        readings = (faces[0] for faces in found)
        reasons: dict[Row, str] = {}
        flaws: Counter[str] = Counter()
        features, usable = stack(_joined(samples, readings, seen, reasons, flaws), len(samples))
        if not len(usable):
            raise CurateError(
                f"No photo could be used ({next(iter(reasons.values()))}). For images of one eye, "
                "give the protocol an `eye` column."
            )
        results: dict[str, MethodResult] = {}
        everyone = [*matchers, *outside]
        steps = len(everyone) * len(experiment.folds)
        for name in everyone:
            folds: list[Scores] = []
            for fold in experiment.folds:
                done = len(results) * len(experiment.folds) + len(folds)
                workspace.progress("Matching", done, steps)
                if name in outside:
                    folds.append(outside_scores[name][len(folds)])
                else:
                    folds.append(experiment.score(matchers[name], fold, features, usable))
                write_scores(draft, name, experiment, folds[-1])
            results[name] = summarise(experiment, folds)
        workspace.progress("Matching", steps, steps)

        evaluation = Evaluation(
            conditions=results[names[0]].conditions,
            methods=results,
            photos=len(rows),
            folds=len(experiment.folds),
            failures=dict(Counter(map(cause_of, reasons.values()))),
            withdrawn=len(all_rows) - len(rows),
            attributes_used=f"{len(models.names) if models else 0} of {len(workspace.catalogue)}",
            settings={
                "version": version("periocular-curate"),
                "seed": seed,
                "radii": list(radii),
                "finder": workspace.finder,
                "embedding_values": {
                    name: model.width
                    for name, model in outside.items()
                    if isinstance(model, OutsideEmbeddings)
                },
                "eye": framing.eye,
                "brows": framing.brows,
                "attributes": models.names if models else [],
                "attribute_models": checksum(models.state())[:12] if models else None,
            },
            folder=str(folder),
            flaws=dict(flaws),
            cautions=cautions(results[names[0]].conditions) + of_sessions,
        )
        write_protocol(draft, rows, reasons)
        write_results(draft, asdict(evaluation), table_files(results))
    return evaluation


def _outside_models(
    embeddings: Mapping[str, EmbeddingsInput] | None,
    scores: Mapping[str, str | Path] | None,
    methods: list[str],
    samples: list[list[Row]],
    protocol: Path,
) -> dict[str, OutsideEmbeddings | OutsideScores]:
    embeddings, scores = {} if embeddings is None else embeddings, {} if scores is None else scores
    if not (isinstance(embeddings, Mapping) and isinstance(scores, Mapping)):
        raise CurateError(
            'Give your model a name, as in embeddings={"mine": dict(zip(paths, array))}, '
            'embeddings={"mine": "mine.npz"} or scores={"mine": "scores.csv"}.'
        )
    # Each name becomes part of a file's name, and some file systems ignore letter case.
    names = Counter(str(name).casefold() for name in (*methods, *embeddings, *scores))
    if unfit := [name for name, times in names.items() if times > 1 or not 0 < len(name) <= 60]:
        raise CurateError(f"Give each method its own name of 1 to 60 characters, not {unfit[0]!r}.")
    return {
        **{name: OutsideEmbeddings(given, samples, protocol) for name, given in embeddings.items()},
        **{name: OutsideScores(path, samples) for name, path in scores.items()},
    }


def _joined(
    samples: list[list[Row]],
    readings: Iterator[Reading],
    seen: TrainedOn | None,
    reasons: dict[Row, str],
    flaws: Counter[str],
) -> Iterator[Features | None]:
    """Each sample's features. Why a row has none is put in `reasons`, and `flaws` are counted."""
    pending, copies = iter(samples), SelfMatches()
    for first in readings:
        sample, found = next(pending), []
        for row, reading in zip(
            sample, [first, *(next(readings) for _ in sample[1:])], strict=True
        ):
            if row.role != "train":
                if seen:
                    seen.refuse(row, reading)
                copies.refuse(row, reading)
            if reading.flaw:
                flaws[cause_of(reading.flaw)] += 1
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
