"""One evaluation, from a protocol to a run folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from attributes.models import AttributeModels
from curate.common.formatting import count
from curate.common.names import absolute, listed
from curate.corpus.records import cause_of
from curate.evaluation.differences import Difference, differences
from curate.evaluation.error_page import error_page
from curate.evaluation.folds import Experiment, OutsideModel, Scores
from curate.evaluation.groups import Group, by_group, labels_by
from curate.evaluation.outside import EmbeddingsInput, OutsideEmbeddings, OutsideScores
from curate.evaluation.probes import Outcomes, probe_table
from curate.evaluation.protocol import Row, read_protocol, samples_of
from curate.evaluation.rerun import EarlierRun, Settings
from curate.evaluation.run_folder import (
    PAGE,
    PROBES,
    PROTOCOL,
    new_run,
    write_protocol,
    write_results,
    write_scores,
)
from curate.evaluation.samples import Samples, read_samples
from curate.evaluation.summary import Figures, MethodResult, cautions, conditions_of, summarise
from curate.evaluation.tables import table_files
from curate.evaluation.trials import Trial
from curate.photos import Capture
from curate.recognition.consent import Consent
from curate.recognition.methods import (
    DEFAULT_METHOD,
    UNTRAINED_METHOD,
    build_matcher,
    method_named,
    uses_attributes,
)
from curate.recognition.suspects import Doubts, Misfiled, SamePerson
from curate.recognition.train import attributes_for, one_blas_thread
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing
from periocular.matchers.base import Matcher
from periocular.storage import FORMAT_VERSION, checksum


@dataclass(frozen=True)
class Evaluation:
    """The result of an evaluation.

    Attributes
    ----------
    conditions
        The first method's figures for each probe condition.
    differences
        Each method against each later one, on the same probes.
    groups
        Each method's figures for each value of the columns in `by`.
    same_person, misfiled
        Pairs of subjects that look like one person, and photos that look like another's.
    failures
        How many photos gave no eyes, by cause. They count as misses.
    flaws
        How many photos `enroll` and `identify` would refuse, by cause. They are still scored.
    withdrawn
        How many rows were left out because their photo or subject was forgotten.
    folder
        Where the scores, tables and plots are.
    reproduced
        Whether a run that was repeated gave the same figures. Otherwise it is None.
    """

    conditions: dict[str, Figures]
    methods: dict[str, MethodResult]
    differences: list[Difference]
    groups: list[Group]
    same_person: list[SamePerson]
    misfiled: list[Misfiled]
    photos: int
    folds: int
    failures: dict[str, int]
    withdrawn: int
    attributes_used: str
    settings: dict[str, Any]
    folder: str
    flaws: dict[str, int]
    cautions: list[str]
    reproduced: bool | None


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
    by: str | Sequence[str] = (),
    photos: str | Path | None = None,
) -> Evaluation:
    """Cross-validate methods on a protocol table or a folder of `SUBJECT/photo`, or repeat a run.

    Each fold's models are trained afresh. The workspace's own matcher and gallery are not used.

    Parameters
    ----------
    workspace : Workspace
    protocol : str or Path
        An earlier run's folder is run with its own settings, and refused if a photo has changed.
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
    by : str or sequence of str
        Columns of the protocol. Figures are also given for each of their values.
    photos : str or Path, optional
        The folder in which an earlier run's photos now lie, under any names.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> result = curate.evaluate(workspace, "protocol.csv", embeddings={"mine": "mine.npz"})
    >>> result.methods["mine"].conditions["pose"].rank1
    1.0
    """
    path, capture, consent = absolute(protocol), capture or Capture(), Consent(workspace)
    earlier = EarlierRun.at(path)
    if earlier:
        if seed or not brows or capture != Capture():
            raise CurateError(
                f"A run is repeated with its own seed, eyes and brows. To change them, evaluate "
                f"its {PROTOCOL}."
            )
        path, settings = path / PROTOCOL, earlier.settings.model_copy()
        capture, attributes = Capture(settings.eye), attributes and bool(settings.attributes)
    else:
        radii = list(workspace.settings.matcher.radii)
        settings = Settings(
            format=FORMAT_VERSION,
            seed=seed,
            radii=radii,
            finder=workspace.finder,
            eye=capture.side,
            brows=brows,
        )
    all_rows = read_protocol(workspace, path, capture, seed, absolute(photos) if photos else None)
    rows = [row for row in all_rows if consent.allows(row.portrait)]
    samples = samples_of(rows)
    experiment = Experiment([sample[0] for sample in samples])
    of_sessions = experiment.session_cautions()
    labels = labels_by(experiment.rows, [*settings.by, *listed(by)])
    untrained = not all(len(fold.train) for fold in experiment.folds)
    usual = (earlier and earlier.methods) or [UNTRAINED_METHOD if untrained else DEFAULT_METHOD]
    names = list(dict.fromkeys(map(method_named, listed(methods) or usual)))
    outside = _outside_models(embeddings, scores, names, samples, path)
    outside = (earlier.outside_models(experiment.rows) if earlier else {}) | outside
    folds = {name: experiment.score_outside(name, model) for name, model in outside.items()}
    framing = Framing(settings.eye, settings.brows, settings.format)
    has_faces = not all(row.portrait.photo.lone_eye for row in rows)
    wanted = attributes and has_faces and any(map(uses_attributes, names))
    models = attributes_for(workspace, framing) if wanted else None
    _record(settings, models, outside, labels, needs_same_models=wanted and bool(earlier))
    matchers = {
        name: build_matcher(
            name, settings.radii, models, format=settings.format, lone_eyes=not has_faces
        )
        for name in names
    }
    if untrained and (needy := [name for name in names if matchers[name].needs_training]):
        raise CurateError(
            f"The method {needy[0]} must be trained, but the protocol has one fold and no `train` "
            "rows. Add either, or choose a method that needs no training, such as untrained."
        )

    with workspace.writing(), one_blas_thread(), new_run(workspace) as (draft, folder):
        descriptors = [d for matcher in matchers.values() for d in matcher.descriptors]
        read = read_samples(workspace, samples, descriptors, framing, settings.finder, bool(models))
        folds = _score(workspace, experiment, matchers, read) | folds
        trials = {name: [Trial.of(experiment, s) for s in own] for name, own in folds.items()}
        results = {n: summarise(experiment, folds[n], trials[n], read.quality) for n in folds}
        doubts = read.doubts(has_faces)
        changed = earlier.differing(results) if earlier else []
        evaluation = Evaluation(
            conditions=results[names[0]].conditions,
            methods=results,
            differences=differences(trials, conditions_of(experiment, "probes")),
            groups=[group for name in trials for group in by_group(name, trials[name], labels)],
            same_person=doubts.same_person,
            misfiled=doubts.misfiled,
            photos=len(rows),
            folds=len(experiment.folds),
            failures=dict(Counter(map(cause_of, read.reasons.values()))),
            withdrawn=len(all_rows) - len(rows),
            attributes_used=f"{len(settings.attributes)} of {len(workspace.catalogue)}",
            settings=settings.model_dump(),
            folder=str(folder),
            flaws=dict(Counter(map(cause_of, read.flaws))),
            cautions=_cautions(results[names[0]], doubts, changed) + of_sessions,
            reproduced=not changed if earlier and earlier.figures.keys() & results else None,
        )
        _write_run(draft, evaluation, experiment, read, folds, trials, labels)
        write_protocol(draft, rows, read.reasons)
    return evaluation


def _record(
    settings: Settings,
    models: AttributeModels | None,
    outside: Mapping[str, OutsideModel],
    labels: Mapping[str, np.ndarray],
    needs_same_models: bool,
) -> None:
    """Put into `settings` what this run uses."""
    mark = checksum(models.state())[:12] if models else None
    if needs_same_models and mark != settings.attribute_models:
        raise CurateError(
            f"That run used models of {', '.join(settings.attributes)}, and this workspace has "
            f"{'others' if models else 'none'}. If they still exist, choose them with `curate "
            "models use`, or bring them with `models export` and `import`. Otherwise evaluate its "
            "protocol.csv anew, or add --no-attributes."
        )
    settings.version, settings.by = version("periocular-curate"), list(labels)
    settings.attributes, settings.attribute_models = models.names if models else [], mark
    settings.outside = list(outside)
    settings.embedding_values = settings.embedding_values | {
        name: model.width for name, model in outside.items() if isinstance(model, OutsideEmbeddings)
    }


def _score(
    workspace: Workspace, experiment: Experiment, matchers: Mapping[str, Matcher], read: Samples
) -> dict[str, list[Scores]]:
    steps = list(product(matchers, experiment.folds))
    folds: dict[str, list[Scores]] = {name: [] for name in matchers}
    for done, (name, fold) in enumerate(steps):
        workspace.progress("Matching", done, len(steps))
        folds[name].append(experiment.score(matchers[name], fold, read.features, read.usable))
    workspace.progress("Matching", len(steps), len(steps))
    return folds


def _cautions(first: MethodResult, doubts: Doubts, changed: list[str]) -> list[str]:
    """They name nobody, since they stay when a subject is forgotten."""
    found = cautions(first.conditions)
    if doubts.same_person:
        found.append(
            f"In {count(len(doubts.same_person), 'case')}, two subjects look like one person. If "
            "they are, right answers count as false matches, and FNIR above all is far too high."
        )
    if doubts.misfiled:
        found.append(
            f"{count(len(doubts.misfiled), 'photo')} may be filed under the wrong subject."
        )
    if changed:
        found.append(f"The figures of {', '.join(changed)} are not those of the earlier run.")
    return found


def _write_run(
    folder: Path,
    evaluation: Evaluation,
    experiment: Experiment,
    read: Samples,
    folds: Mapping[str, list[Scores]],
    trials: Mapping[str, list[Trial]],
    labels: Mapping[str, np.ndarray],
) -> None:
    for name, own in folds.items():
        for scores in own:
            write_scores(folder, name, experiment, scores)
    outcomes = {name: Outcomes.of(own) for name, own in trials.items()}
    about = {
        "eye_quality": read.quality.round(3),
        "failure": np.array([reading.reason or "" for reading in read.readings]),
        "flaw": np.array([reading.flaw or "" for reading in read.readings]),
    }
    (folder / PROBES).write_bytes(probe_table(experiment.rows, about | {**labels}, outcomes))
    doubts = Doubts(evaluation.same_person, evaluation.misfiled)
    (folder / PAGE).write_bytes(error_page(experiment.rows, read.readings, outcomes, doubts))
    fused = list(filter(uses_attributes, folds)) if evaluation.settings["attributes"] else []
    tables = table_files(evaluation.methods, evaluation.differences, evaluation.groups, fused)
    write_results(folder, asdict(evaluation), tables)


def _outside_models(
    embeddings: Mapping[str, EmbeddingsInput] | None,
    scores: Mapping[str, str | Path] | None,
    methods: list[str],
    samples: list[list[Row]],
    protocol: Path,
) -> dict[str, OutsideModel]:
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
