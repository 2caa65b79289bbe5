"""Which faces a push asks about."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from attributes.measures import MEASURED
from attributes.selection import Pool, choose_together, looks_of
from curate.classifiers.draws import draw_together
from curate.classifiers.feature_cache import each_vector
from curate.classifiers.ranking import Ranker, cached_scores
from curate.classifiers.saved import load_attribute_models
from curate.corpus.records import BY_PEOPLE
from curate.corpus.splits import Placement
from curate.review.disputes import disputes_of, with_someone_new
from curate.review.face_list import FaceList
from curate.workspace import Workspace

# The share of a push that is drawn from the held-out faces, to test the models.
DRAWN_SHARE = 0.15
# Disputes get at most this share, unless there is nothing else to ask.
_MOST_DISPUTES = 0.25


@dataclass
class Chosen:
    """By attribute: the image ids that get a first answer, and those that get a second opinion.

    `left_out` counts the faces of the user's list that get neither, by the reason.
    """

    first: dict[str, list[int]] = field(default_factory=dict)
    second: dict[str, list[int]] = field(default_factory=dict)
    left_out: dict[str, dict[str, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Label:
    value: bool | None = None
    origin: str | None = None
    suspect: bool | None = False


def choose_disputes(
    workspace: Workspace, names: Sequence[str], limit: int | None, among: FaceList | None
) -> Chosen:
    chosen, wanted = Chosen(), set(among.faces if among else ())
    for name in names:
        faces = disputes_of(workspace, name).to_ask
        chosen.second[name] = [face for face in faces if not among or face in wanted][:limit]
    return chosen


def choose_listed(
    workspace: Workspace, names: Sequence[str], limit: int | None, given: FaceList
) -> Chosen:
    """A face that annotators have answered goes again only if it is in dispute or in doubt."""
    db, chosen = workspace.db, Chosen()
    for name in names:
        out, voters = db.reviews.out_for_review(name), db.answers.voters(name)
        doubted = (face for face, label in _labels(workspace, name).items() if label.suspect)
        again = {*disputes_of(workspace, name).to_ask, *with_someone_new(workspace, name, doubted)}
        reasons = Counter({"not kept": given.not_kept})
        first, second = chosen.first.setdefault(name, []), chosen.second.setdefault(name, [])
        for face in given.faces:
            if face in out:
                reasons["out for review"] += 1
            elif face in voters and face not in again:
                reasons["answered already"] += 1
            elif len(first) + len(second) == limit:
                reasons["over the limit"] += 1
            else:
                (second if face in voters else first).append(face)
        if +reasons:
            chosen.left_out[name] = dict(+reasons)
    return chosen


def choose_useful(
    workspace: Workspace,
    names: Sequence[str],
    limit: int,
    placements: dict[int, Placement],
    random: np.random.Generator,
) -> Chosen:
    """Each attribute's disputes, and one set of faces for all of them."""
    chosen, labels, open_ = Chosen(), {}, {}
    for name in names:
        labels[name] = own = _labels(workspace, name)
        answered = {face for face, label in own.items() if label.origin in BY_PEOPLE}
        unanswered = placements.keys() - answered - workspace.db.reviews.out_for_review(name)
        # A held-out face is never picked for what a keyword or a table says of it.
        disputes = [
            face
            for face in disputes_of(workspace, name).to_ask
            if face in answered or not placements[face].held_out
        ]
        room = max(int(_MOST_DISPUTES * limit), limit - len(unanswered), 1)
        chosen.second[name] = disputes[:room]
        open_[name] = unanswered - set(disputes[:room])

    def is_wanted(face: int) -> bool:
        own = (labels[name].get(face, _Label()) for name in names if face in open_[name])
        return any(label.origin != "table" or label.suspect for label in own)

    wanted = limit - max(map(len, chosen.second.values()))
    free = [face for face in placements if any(face in own for own in open_.values())]
    training = [face for face in free if placements[face].split == "train"]
    count = min(max(round(DRAWN_SHARE * limit), wanted - sum(map(is_wanted, training))), wanted)
    busy = {name: placements.keys() - open_[name] for name in names}
    drawn = draw_together(workspace, count, placements, busy)
    pools = _pools(workspace, training, labels, open_)
    picks = choose_together(pools, max(wanted - len(drawn), 0), random)
    shuffled = (free[i] for i in random.permutation(len(free)))
    rest = [face for face in shuffled if placements[face].split != "train"]
    rest.sort(key=is_wanted, reverse=True)
    faces = list(dict.fromkeys([*drawn, *(training[pick] for pick in picks), *rest]))[:wanted]
    chosen.first = {name: [face for face in faces if face in open_[name]] for name in names}
    return chosen


def _labels(workspace: Workspace, attribute: str) -> dict[int, _Label]:
    return {face: _Label(*facts) for face, *facts in workspace.db.answers.label_states(attribute)}


def _pools(
    workspace: Workspace,
    faces: list[int],
    labels: Mapping[str, Mapping[int, _Label]],
    open_: Mapping[str, Collection[int]],
) -> list[Pool]:
    """Each attribute's view of the same faces. One that it cannot be asked about is settled."""
    chances, looks = _guesses(workspace, list(labels), faces)
    pools = []
    for name, known in labels.items():
        own = [known.get(face, _Label()) for face in faces]
        is_open = np.array([face in open_[name] for face in faces], bool)
        pool = Pool(
            claims=np.array([label.value for label in own], float),
            settled=np.array([label.origin == "table" for label in own], bool) | ~is_open,
            suspects=np.array([label.suspect for label in own], bool) & is_open,
        )
        if name in chances:
            pool = replace(pool, chances=chances[name], looks=looks)
        elif name in MEASURED:
            # Settled faces come last whatever they look like, so they need not be read.
            measures = np.full(len(faces), np.nan)
            unsettled = np.array(faces, int)[~pool.settled].tolist()
            measures[~pool.settled] = cached_scores(workspace, Ranker(name), unsettled)
            pool = replace(pool, measures=measures)
        pools.append(pool)
    return pools


def _guesses(
    workspace: Workspace, names: list[str], faces: list[int]
) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
    """The faces' probabilities for each attribute that has a model, and their looks."""
    models = load_attribute_models(workspace)
    if not (faces and models and {*names} & {*models.names}):
        return {}, None
    if models.recipe.finder != workspace.finder:
        return {}, None
    models, scores, looks = models.only(names), [], []
    for vector in each_vector(workspace, faces, models.recipe):
        scores.append(models.scores(vector))
        looks.append(looks_of(vector))
    chances = models.probabilities(np.array(scores))
    return dict(zip(models.names, chances.T, strict=True)), np.array(looks)
